"""`szfuse predict`."""

from argparse import Namespace
from collections import Counter

from szfuse.errors import UserError
from szfuse.scoring.predict import predict
from szfuse.store.text import write_csv

OWN_HEADINGS = (b"id,probability,", b"id,date,probability,")


def main(arguments: Namespace) -> None:
    out = arguments.out
    if out.exists():
        with out.open("rb") as file:
            if not file.readline(100).startswith(OWN_HEADINGS):
                raise UserError(
                    f"{out} exists and holds no earlier scores. Choose another `--out`."
                )
    scores = predict(arguments.model, arguments.data)
    write_csv(out, scores, decimals=6)
    scored = scores["probability"].notna()
    unlike = (scores.loc[scored, "unlike_training"] != "").sum()
    print(
        f"Scored {scored.sum()} of {len(scores)}; {unlike} unlike the training data. Wrote {out}."
    )
    absent = Counter(
        name for names in scores.loc[scored, "absent_inputs"] if names for name in names.split("; ")
    )
    for name, count in absent.items():
        print(f"Scored without '{name}': {count}. If they have it, check its files' names and ids.")
    print("For research, not for diagnosis.")
