"""A connectivity table knows its matrix, and the MLSP download becomes a raw folder."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from szfuse.config.tables import FeatureTable
from szfuse.datasets import mlsp, simulated_tables
from szfuse.errors import UserError
from szfuse.inputs.tables.connectivity import as_matrices
from szfuse.inputs.tables.features import for_new_people, read_feature_table

NODES = 12
UPPER, LOWER = np.triu_indices(NODES, 1), np.tril_indices(NODES, -1)


def correlations(people=20, nodes=NODES):
    random = np.random.default_rng(0)
    mixing = random.normal(size=(nodes, 3))
    courses = mixing @ random.normal(size=(people, 3, 80)) + random.normal(size=(people, nodes, 80))
    return np.array([np.corrcoef(course) for course in courses])


def save(path, values, headings=None, prefix="FNC"):
    headings = headings or [f"{prefix}{n + 1}" for n in range(values.shape[1])]
    ids = pd.Index([f"p{n:02}" for n in range(len(values))], name="Id")
    pd.DataFrame(values, ids, headings).to_csv(path)


def read(folder, **settings):
    table = FeatureTable(file="fnc.csv", connectivity=True, **settings)
    frame, notes = read_feature_table(folder, table, "Id")
    return as_matrices(frame.to_numpy(), np.array([notes["pairs"][name] for name in frame])), notes


@pytest.mark.parametrize("triangle", [UPPER, LOWER], ids=["upper", "lower"])
@pytest.mark.parametrize(
    "scale", [np.array, np.arctanh, lambda r: r.round(2)], ids=["r", "z", "rounded"]
)
def test_the_order_and_scale_that_give_valid_matrices_are_found(tmp_path, triangle, scale):
    truth = correlations()
    save(tmp_path / "fnc.csv", scale(truth[:, *triangle]))
    np.testing.assert_allclose(read(tmp_path)[0], truth, atol=0.0051)


def test_nilearns_own_vectors_come_back_as_its_matrices(tmp_path):
    connectome = pytest.importorskip("nilearn.connectome")
    truth = correlations()
    save(tmp_path / "fnc.csv", connectome.sym_matrix_to_vec(truth, discard_diagonal=True))
    np.testing.assert_allclose(read(tmp_path)[0], truth)


@pytest.mark.parametrize("by", ["mapping", "headings"])
def test_named_nodes_place_shuffled_columns(tmp_path, by):
    truth = correlations()
    ends = np.random.default_rng(1).permutation(np.column_stack(UPPER))
    headings = [f"n{a}-n{b}" for a, b in ends] if by == "headings" else None
    save(tmp_path / "fnc.csv", truth[:, *ends.T], headings)
    rows = [f"{number + 1};n{a};n{b}" for number, (a, b) in enumerate(ends)]
    (tmp_path / "map.csv").write_text("\n".join(["FNC;mapA;mapB", *reversed(rows)]))
    matrices, notes = read(tmp_path, mapping="map.csv" if by == "mapping" else None)
    order = [int(name[1:]) for name in notes["nodes"]]
    np.testing.assert_allclose(matrices, truth[:, order][:, :, order])


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (lambda r: r[:, 1:], {}, "65 columns are no triangle"),
        (lambda r: r / 50, {}, "both orders"),
        (lambda r: np.random.default_rng(0).permutation(r, axis=1), {}, "no order and scale"),
        (lambda r: r, {"order": "lower"}, "no order and scale"),
        (np.arctanh, {"scale": "r"}, "set 'scale: z'"),
        (lambda r: r, {"mapping": "fnc.csv"}, "does not fit"),
    ],
)
def test_a_triangle_that_cannot_be_settled_gets_a_message(tmp_path, change, settings, message):
    save(tmp_path / "fnc.csv", change(correlations()[:, *UPPER]))
    with pytest.raises(UserError, match=message):
        read(tmp_path, **settings)


def test_a_new_person_is_read_on_the_studys_scale(tmp_path):
    weak = np.full((1, 66), 0.3)
    save(tmp_path / "fnc.csv", np.arctanh(weak))
    settings = FeatureTable(file="fnc.csv", connectivity=True, mapping="absent.csv")
    frame, _ = read_feature_table(tmp_path, for_new_people(settings, {"scale": "z"}), "Id")
    np.testing.assert_allclose(frame, weak)


def test_columns_can_be_kept_and_dropped_by_pattern(tmp_path):
    save(tmp_path / "t.csv", np.ones((2, 4)), ["a1", "a2", "a[3]", "b"])
    table = FeatureTable(file="t.csv", columns=["a*"], drop=["a[3]"])
    assert list(read_feature_table(tmp_path, table, "Id")[0]) == ["a1", "a2"]


@pytest.mark.parametrize("seed", range(10))
def test_the_smallest_simulated_table_settles_its_own_order(tmp_path, seed):
    people = pd.DataFrame({"id": list("abcd"), "label": [0, 1, 0, 1], "age": 30})
    simulated_tables.write(tmp_path, people, seed % 3, np.random.default_rng(seed))
    _, notes = read(tmp_path, id="participant_id")
    assert list(notes["pairs"].values()) == np.column_stack(UPPER).tolist()


@pytest.fixture
def download(tmp_path):
    """Invented numbers, laid out as the challenge's files."""
    folder = tmp_path / "download"
    folder.mkdir()
    first, second = np.triu_indices(28, 1)
    save(folder / "train_FNC.csv", correlations(86, 28)[:, first, second].round(4))
    save(folder / "train_SBM.csv", np.ones((86, 32)), prefix="SBM_map")
    save(folder / "train_labels.csv", (np.arange(86)[:, None] < 40).astype(int), ["Class"])
    mapping = pd.DataFrame({"FNC": np.arange(378) + 1, "mapA": first + 1, "mapB": second + 1})
    mapping.to_csv(folder / "rs_fMRI_FNC_mapping.csv", index=False)
    return folder


def test_a_nested_zip_gives_the_same_raw_folder_as_its_files(download, tmp_path):
    inner = io.BytesIO()
    with zipfile.ZipFile(inner, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in download.iterdir():
            archive.write(file, f"Train/{file.name}")
            archive.writestr(f"__MACOSX/._{file.name}", "not a table")
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("Train.zip", inner.getvalue())
        archive.writestr("Test.zip", "never opened")
    for source, name in ((tmp_path / "all.zip", "a"), (download, "b")):
        (tmp_path / name).mkdir()
        mlsp.convert(source, tmp_path / name)
    first, second = ({f.name: f.read_bytes() for f in (tmp_path / name).iterdir()} for name in "ab")
    assert first == second and set(first) == set(mlsp.TABLES)


def test_an_incomplete_download_is_refused(download, tmp_path_factory):
    save(download / "train_SBM.csv", np.ones((85, 32)))
    with pytest.raises(UserError, match="should hold 32 numbers for each person"):
        mlsp.convert(download, tmp_path_factory.mktemp("raw"))
    (download / "train_SBM.csv").unlink()
    with pytest.raises(UserError, match="lacks train_SBM"):
        mlsp.convert(download, tmp_path_factory.mktemp("raw"))


def test_the_real_challenge_tables_give_valid_matrices(real_data, tmp_path):
    mlsp.convert(real_data / "mlsp2014", tmp_path)
    (tmp_path / mlsp.FNC).rename(tmp_path / "fnc.csv")
    matrices, notes = read(tmp_path, mapping=mlsp.MAPPING)
    assert notes["nodes"][:3] == ["21", "17", "7"] and notes["scale"] == "r"
    assert np.linalg.eigvalsh(matrices).min() > 0
