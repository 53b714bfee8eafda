import pickle
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from boundcheck.theory.errors import InputError
from boundcheck.verify import KernelModel, approximate_kernel, read_kernel_problem
from boundcheck.verify.tools.kernel import data_files

PROFILES = {
    "exp(-r^2/0.5)": lambda r: np.exp(-(r**2) / 0.5),
    "exp(-r)": lambda r: np.exp(-r),
    "1 - r^3": lambda r: 1 - r**3,
}
POINTS = [[0.5, -1.25], [2.0, 0.001], [1.0, 3.0]]


@pytest.fixture(autouse=True)
def little_work(monkeypatch):
    monkeypatch.setattr("boundcheck.numerics.papers.rademacher.reduced_set._WORK", 1e9)


def fitted(formula, dimension, count=200, ridge=1e-3):
    generator = np.random.default_rng(0)
    points = generator.uniform(1, 2.5, (count, dimension))
    outputs = np.sin(points @ generator.normal(0, 2, (dimension, 3))) + generator.normal(0, 0.05, (count, 3))
    gram = PROFILES[formula](cdist(points, points))
    return KernelModel.of(formula, points, np.linalg.solve(gram + ridge * np.eye(count), outputs))


def largest_error(formula, model, nodes, coefficients):
    """On a grid, with the kinks."""
    lo, hi = model.problem.corners
    sides = np.linspace(lo, hi, round(20_000 ** (1 / len(lo)))).T
    places = np.vstack([np.stack(np.meshgrid(*sides), -1).reshape(-1, len(lo)), model.points, nodes])
    kernel = PROFILES[formula]
    return abs(
        kernel(cdist(places, nodes)) @ coefficients - kernel(cdist(places, model.points)) @ model.coefficients
    ).max()


@pytest.mark.parametrize(
    ("formula", "dimension", "nodes"),
    [("exp(-r^2/0.5)", 2, 40), ("exp(-r^2/0.5)", 1, 12), ("exp(-r)", 1, 20), ("1 - r^3", 1, 9)],
)
def test_the_error_is_enclosed_tightly(formula, dimension, nodes):
    model = fitted(formula, dimension)
    found = approximate_kernel(model, nodes)
    seen = largest_error(formula, model, found.nodes, found.coefficients)
    assert 0.99 * float(found.error.lo) <= seen <= float(found.error.hi) <= 1.15 * seen
    assert found.nodes.shape == (nodes, dimension) and found.coefficients.shape == (nodes, 3)
    assert found(model.points) == pytest.approx(
        PROFILES[formula](cdist(model.points, found.nodes)) @ found.coefficients
    )


def test_it_beats_uniform_landmarks_whose_error_is_certified_too():
    formula = "exp(-r^2/0.5)"
    model = fitted(formula, 2)
    found, nodes = approximate_kernel(model, 30), model.points[:30]
    gram = PROFILES[formula](cdist(model.points, model.points))
    coefficients = np.linalg.lstsq(gram[:, :30], gram @ model.coefficients)[0]
    theirs, seen = found.error_of(nodes, coefficients), largest_error(formula, model, nodes, coefficients)
    assert 3 * found.error.hi < 0.99 * theirs.lo <= seen <= theirs.hi
    with pytest.raises(InputError, match="node 1 is outside the box"):
        found.error_of(nodes + 9, coefficients)
    with pytest.raises(InputError, match="the nodes need 2 columns and the coefficients 3"):
        found.error_of(nodes, coefficients[:, :2])


def test_past_three_dimensions_only_a_definite_kernel_has_an_upper_end():
    model = fitted("exp(-r^2/0.5)", 5, ridge=0.1)
    found = approximate_kernel(model, 30)
    points, signed = np.vstack([model.points, found.nodes]), np.vstack([model.coefficients, -found.coefficients])
    norm = np.sqrt((signed * (PROFILES["exp(-r^2/0.5)"](cdist(points, points)) @ signed)).sum(axis=0).max())
    assert largest_error("exp(-r^2/0.5)", model, found.nodes, found.coefficients) < norm < found.error.hi < 1.001 * norm
    other = approximate_kernel(fitted("1 - r^3", 5), 8)
    assert other.error.lo > 0 and not other.certified and "not recognised as positive definite" in other.notes[0]


def test_a_model_of_low_rank_or_with_few_points_keeps_few_nodes():
    model = fitted("exp(-r)", 2)
    found = approximate_kernel(KernelModel.of("(1 + x1*t1 + x2*t2)^2", model.points, model.coefficients))
    assert len(found.nodes) == 6 and found.error.hi < 1e-7 * found.largest_value and not found.notes
    whole = approximate_kernel(KernelModel.of("exp(-r)", POINTS, [1, 2, 3]))
    assert whole.nodes.tolist() == POINTS and whole.error.hi == 0


def test_the_proofs_draws_have_the_form_of_the_paper():
    model = fitted("exp(-r^2/0.5)", 1, ridge=1)
    found = approximate_kernel(model, 1000, method="iid")
    assert abs(found.coefficients) == pytest.approx(model.mass / 1000) and found.error.hi < 3 * model.mass / 1000**0.5


def write_problem(points="p.csv", coefficients="[1, -2, 0.5]", more=""):
    Path("m.toml").write_text(f'kernel = "exp(-r^2)"\npoints = "{points}"\ncoefficients = {coefficients}\n{more}')


def test_from_files_with_a_tolerance_and_a_picture(boundcheck):
    model = fitted("exp(-r^2/0.5)", 1)
    Path("data").mkdir()
    np.save("data/p.npy", model.points[:, 0])
    np.savetxt("data/c.csv", model.coefficients)
    text = 'kernel = "exp(-r^2/0.5)"\npoints = "p.npy"\ncoefficients = "c.csv"\ndomain = [[1.5, 3]]'
    Path("data/m.toml").write_text(text)
    found = boundcheck("kernel", "data/m.toml", "--tolerance", "1e-3", "--format", "json", "--plot", "p.svg").json
    seen = largest_error("exp(-r^2/0.5)", model, np.array(found["nodes"]), np.array(found["coefficients"]))
    assert seen <= float(found["error"][1]) <= 1e-3 and found["meets_tolerance"] and len(found["nodes"]) <= 12
    assert found["domain"] == [[model.points.min(), 3]] and "<svg" in Path("p.svg").read_text()
    missed = boundcheck("kernel", "data/m.toml", "--tolerance", "1e-3", "--nodes", 2)
    assert missed.status == 1 and "was not met" in missed.out


@pytest.mark.parametrize(
    "text",
    [
        "0.5,-1.25\n2,1e-3\n1,3",
        "\ufeffa,b\r\n0.5, -1.25\r\n\r\n2, 1e-3\r\n1, 3\r\n,\r\n",
        '"width, cm";"b"\n"0.5";"-1.25"\n2;0.001\n+1;3.\n',
        "# by savetxt\n  0.5  -1.25\n  2.0   0.001 \n  1.0   3.0\n",
        "a\tb\n0.5\t-1.25\n2\t0.001\n1\t3\n",
        "x2,x1\n-1.25,0.5\n0.001,2\n3,1\n",
        "0.5,,-1.25,\n2,,0.001,\n1,,3,\n",
        ",0,1\n0,0.5,-1.25\n1,2,0.001\n2,1,3\n",
    ],
)
def test_a_csv_file_is_read_as_people_write_it(boundcheck, text):
    Path("p.csv").write_text(text, encoding="utf-8", newline="")
    write_problem()
    assert read_kernel_problem("m.toml").points.tolist() == POINTS


@pytest.mark.parametrize(
    ("text", "more", "message"),
    [
        ("0,1\n0.5,2\n3,4", "", "p.csv:1: 0,1 could be the columns' numbers or a row of data"),
        ("0,5;1,5\n2;3\n4;5", "", "p.csv:1: column 1 holds '0,5', which is not a number; write numbers with a decimal"),
        ("1,2\n3\n4,5", "", "p.csv:2: this row has 1 columns, but the first has 2"),
        ("1,2\n3,\n4,5", "", "p.csv:2: column 2 holds ''"),
        (",2\n3,1\n4,5", "", "p.csv:1: column 1 holds ''"),
        ("1,2\n#DIV/0!,1\n4,5", "", "p.csv:2: column 1 holds '#DIV/0!'"),
        ("1,NA\n3,1\n4,5", "", "p.csv:1: column 2 holds 'NA'"),
        ("1,2\n3,nan\n4,5", "", "m.toml: row 2, column 2 of the points is nan"),
        ("a,b\n", "", "p.csv: the file holds no numbers"),
        ("1,2\n3,4", "", "the points have 2 rows and the coefficients 3"),
        ("1,2\n3,2\n4,2", "", "column 2 of the points is constant, so give a domain"),
        ("1,2\n3,4\n4,5", "domain = [[0, 1]]", "the domain has 1 dimensions, but the points have 2 columns"),
        ("1,2\n3,4\n4,5", 'weights = ["1"]', "keep one kind"),
    ],
)
def test_bad_data_is_explained(boundcheck, text, more, message):
    Path("p.csv").write_text(text)
    write_problem(more=more)
    finished = boundcheck("kernel", "m.toml")
    assert finished.status == 2 and message in finished.err


class LeavesAMark:
    def __reduce__(self):
        return Path.touch, (Path("mark"),)


def test_no_pickle_is_loaded_and_other_files_are_refused(boundcheck):
    np.save("objects.npy", np.array([LeavesAMark()]))
    Path("pickle.npy").write_bytes(pickle.dumps(LeavesAMark()))
    np.save("complex.npy", np.ones(3) * 1j)
    np.save("cut.npy", np.ones((3, 2)))
    Path("cut.npy").write_bytes(Path("cut.npy").read_bytes()[:-9])
    Path("empty.npy").touch()
    refusals = dict.fromkeys(["objects.npy", "pickle.npy", "cut.npy", "empty.npy"], "not an array of numbers")
    refusals |= {
        "complex.npy": "must be real numbers",
        "absent.npy": "cannot read",
        "p.pkl": "must end in .npy or .csv",
    }
    for name, message in refusals.items():
        write_problem(name)
        finished = boundcheck("kernel", "m.toml")
        assert finished.status == 2 and message in finished.err and not Path("mark").exists()


@pytest.mark.parametrize(
    ("points", "coefficients", "message"),
    [
        (POINTS, np.ones((2, 3)), "transpose the coefficients"),
        ([[1, 2], [3]], [1, 2], "rows of one length"),
        (POINTS, [0, 0, 0], "every coefficient is zero"),
        (np.arange(20_001), np.ones(20_001), "the limit is 20,000"),
        (np.eye(17), np.ones(17), "17 columns, and the limit is 16"),
    ],
)
def test_bad_arrays_are_explained(points, coefficients, message):
    with pytest.raises(InputError, match=message):
        KernelModel.of("exp(-r)", points, coefficients)


def test_a_file_past_the_limits_is_refused_before_its_cells_are_read(tmp_path, monkeypatch):
    (path := tmp_path / "long.csv").write_text("no number\n" * 20_002)
    with pytest.raises(InputError, match="more than 20,000 rows"):
        data_files.read_table(path)
    monkeypatch.setattr(data_files, "MAX_NUMBERS", 10)
    path.write_text("x,y,z\n" * 7)
    with pytest.raises(InputError, match="more than 10 numbers"):
        data_files.read_table(path)
