"""Goals for the tests of the rules past scalars."""

from boundcheck.theory.formula.declarations import Declarations
from boundcheck.theory.formula.sorted_reader import sorted_claim
from boundcheck.theory.formula.syntax import parse, parse_statement
from boundcheck.verify.kernel.sequents.granted import sequent_of


def read_sequent(declared, statement, given="", *others):
    """The sequent, and then the other terms."""
    hypotheses = [parse_statement(text) for text in given.split(";") if text]
    declarations = Declarations(declare=[declared])
    claim = sorted_claim([parse_statement(statement)], hypotheses, declarations, others=[*map(parse, others)])
    return sequent_of(claim), *claim.steps
