import pandas as pd
import pytest
from relapse_studies import read, study_of, write

from szfuse.config.relapse import Journals
from szfuse.errors import UserError
from szfuse.features.sentiment import Classifier, score_journals

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "calm", "afraid", "zebrafish"]


def tiny_classifier(folder, labels=("NEGATIVE", "POSITIVE"), head=True):
    """An untrained BERT that reads 8 words at a time."""
    import torch
    import transformers

    torch.manual_seed(0)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1}
    config = transformers.BertConfig(
        **sizes,
        vocab_size=len(WORDS),
        num_attention_heads=1,
        max_position_embeddings=10,
        initializer_range=0.5,
        id2label=dict(enumerate(labels)),
    )
    network = transformers.BertForSequenceClassification if head else transformers.BertModel
    network(config).save_pretrained(folder)
    transformers.BertTokenizer(vocab={w: i for i, w in enumerate(WORDS)}).save_pretrained(folder)
    return Journals(file="journals.csv", model=str(folder))


def test_a_long_entry_is_the_weighted_mean_of_all_its_pieces(tmp_path):
    pieces = ["calm " * 8, "afraid " * 8, "zebrafish " * 3]
    *parts, whole = Classifier(tiny_classifier(tmp_path)).scores([*pieces, "".join(pieces)])
    assert max(parts) - min(parts) > 0.02
    assert whole == pytest.approx((8 * parts[0] + 8 * parts[1] + 3 * parts[2]) / 19, abs=2e-4)


def test_scores_reach_the_visits_are_remembered_and_carry_no_text(tmp_path, monkeypatch, capfd):
    settings = tiny_classifier(tmp_path / "model")
    out, memo = tmp_path / "scores.parquet", tmp_path / "memo.parquet"
    entries = [("a", 1, 'calm, "zebrafish"\nafraid'), ("a", 2, None)]
    write(tmp_path, "journals", "id date text", entries)
    score_journals(tmp_path, settings, "id", out, memo)
    (first,) = pd.read_parquet(out)["score"]

    asked = []
    monkeypatch.setattr(Classifier, "scores", lambda _, texts: asked.extend(texts) or [0.5])
    write(tmp_path, "journals", "id date text", [*entries, ("a", 3, "calm"), ("a", 4, "calm")])
    score_journals(tmp_path, settings, "id", out, memo)
    assert asked == ["calm"]

    write(tmp_path, "participants", "id last_seen", [("a", 200)])
    write(tmp_path, "visits", "id date gaf", [("a", 3, 50)])
    found = read(tmp_path, study_of(journals=settings), labelled=False, sentiment=out)
    assert found.tables["journals"]["sentiment_week_1"][0] == pytest.approx((first + 0.5) / 2)
    stored = "".join(pd.read_parquet(path).to_csv() for path in (out, memo))
    assert "zebrafish" not in stored + "".join(capfd.readouterr())


@pytest.mark.parametrize(
    "rows",
    [
        "a,2024-01-01,calm\nzebrafish again,zebrafish,\n",
        "a,zebrafish,2024-01-01\n",
        "a,2024-01-01,calm, zebrafish\n",
        'a,2024-01-01,"zebrafish\na,2024-01-02,calm\n',
        "a,2024-01-01,calm\nzebrafish\n",
    ],
)
def test_a_broken_journal_is_refused_without_quoting_it(tmp_path, rows):
    (tmp_path / "journals.csv").write_text(f"id,date,text\n{rows}")
    settings = Journals(file="journals.csv", model=str(tmp_path))
    with pytest.raises(UserError, match=r"^journals\.csv") as caught:
        score_journals(tmp_path, settings, "id", tmp_path / "out")
    assert "zebrafish" not in str(caught.value)


def test_a_classifier_whose_scores_would_mean_nothing_is_refused(tmp_path):
    with pytest.raises(UserError, match="no trained classification layer"):
        Classifier(tiny_classifier(tmp_path / "bare", head=False))
    with pytest.raises(UserError, match="cannot load"):
        Classifier(Journals(file="journals.csv", model=str(tmp_path)))
    stars = tiny_classifier(tmp_path / "stars", labels=("1 star", "2 stars"))
    with pytest.raises(UserError, match=r"polarity.*1 star, 2 stars"):
        Classifier(stars)
    named = Classifier(stars.model_copy(update={"polarity": {"1 star": 1, "2 stars": -1}}))
    usual = Classifier(tiny_classifier(tmp_path / "usual"))
    assert named.scores(["calm"]) == -usual.scores(["calm"])


@pytest.mark.slow
def test_the_default_classifier_agrees_with_its_library_and_reads_to_the_end():
    """Downloads the model once."""
    import transformers

    settings = Journals(file="journals.csv")
    good, bad = (
        "I slept well and felt happy with my friends. ",
        "I am frightened and all is awful. ",
    )
    opening = good * 55  # more than the 512 tokens that the network reads
    scores = Classifier(settings).scores([good, bad, opening, opening + bad * 250])
    (oracle,) = transformers.pipeline("text-classification", settings.model)(bad)
    assert (oracle["label"], scores[1]) == (
        "NEGATIVE",
        pytest.approx(1 - 2 * oracle["score"], abs=2e-4),
    )
    assert min(scores[0], scores[2]) > 0.9
    assert scores[3] < -0.3
