import pickle

from boundcheck.theory.papers.formulas import Formulas
from boundcheck.verify.papers.naming import named
from boundcheck.verify.papers.stated_formula import Stated


def test_a_claim_is_read_when_needed_and_travels_alone():
    formulas = Formulas("toy", {"eq-1": {"statement": "x^2 >= 0"}, "eq-2": {"statement": "y^4 >= 0"}})
    first, _ = named("toy", "A toy", [Stated("eq-1", formulas, notes=("A note.",)), Stated("eq-2", formulas)])
    assert not formulas
    assert first.heading().statement == "x^2 >= 0" and list(formulas) == ["eq-1"]
    sent = pickle.dumps(first)
    assert b"y^4" not in sent and pickle.loads(sent).heading() == first.heading()
