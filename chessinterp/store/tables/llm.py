"""Calls to language models, scorers from people, and the comparison of any two explainers."""

from chessinterp.store.schema import Table, View
from chessinterp.store.tables.explanations import HYPOTHESES
from chessinterp.store.tables.measures import EXPLAINER, MEASURES
from chessinterp.store.tables.net import KIND, UNIT

LLM_CALLS = Table(
    "llm_calls",
    None,
    "Every request to a language model, retries and failures included, stored as it returned.",
    {
        "explainer": EXPLAINER,
        "unit": UNIT,
        "round": ("Int32", "0 for the first try, up to 3."),
        "model": ("String", "The model that was asked for."),
        "outcome": (
            "String",
            "ok, refusal, cut_off, malformed; rate_limit, timeout, server_error, unreachable; "
            "rejected (this prompt) or fatal (any prompt).",
        ),
        "error": ("String", "Why the outcome is not ok."),
        "prompt": ("String", "JSON: the messages, with a line <image: ...> in place of each PNG."),
        "prompt_sha256": ("String", "The key by which a reply is used again."),
        "reply": ("String", "The model's text, as it came."),
        "boards": ("List(String)", "The FEN of each position shown, in whatever form."),
        "position_ids": ("List(UInt64)", "The same positions, for a join to `positions`."),
        "images": ("Int32", "How many PNGs were sent."),
        "neighbours": ("List(String)", "The units whose hypotheses the prompt quotes."),
        "input_tokens": ("Int64", "As the server counted them; null if it did not say."),
        "cached_tokens": ("Int64", "The input tokens that the server had cached."),
        "output_tokens": ("Int64", "The reply's tokens, hidden reasoning included."),
        "max_reply_tokens": ("Int64", "The limit on those."),
        "cost": ("Float64", "Dollars. Null without a price or token counts, or after a time-out."),
        "charged": ("Float64", "What counted against the cap: the cost, else its upper bound."),
        "started_at": ("Datetime", "When the request was sent."),
        "seconds": ("Float64", "How long it took."),
        "positions_fingerprint": ("String", "That of the positions its boards were drawn from."),
        "run_id": ("String", "The Dagster run that made the call."),
        "launch_id": ("String", "The command or backfill, all of whose runs share the caps."),
    },
)
SUBMISSIONS = Table(
    "submissions",
    None,
    "Scorers that people handed in with `chessinterp score --submit`. A unit's latest one counts.",
    {
        "explainer": ("String", "The name that it was submitted under."),
        "unit": UNIT,
        **{name: HYPOTHESES.columns[name] for name in ("description", "code")},
        "submitted_at": ("Datetime", "When."),
    },
)

_COMPARED = {
    "status": "The verdict",
    "confirmed": "Whether the unit is confirmed",
    "description": "The sentence",
    **{measure: f"The {measure} on `confirmation`" for measure in MEASURES},
}

COMPARISONS = View(
    "comparisons",
    "Any two explainers, in both orders, on each unit for which both have a current record.",
    f"""SELECT a.explainer, b.explainer AS other_explainer, a.unit, a.kind,
        a.status <> b.status OR a.confirmed <> b.confirmed AS flipped,
        {", ".join(f"a.{name}, b.{name} AS other_{name}" for name in _COMPARED)}
    FROM atlas a JOIN atlas b ON a.unit = b.unit AND a.explainer <> b.explainer""",
    {
        "explainer": EXPLAINER[1],
        "other_explainer": "The explainer that it is compared with.",
        "unit": UNIT[1],
        "kind": KIND[1],
        "flipped": "Whether the two differ in status or in being confirmed.",
        **{
            prefix + name: f"{meaning}, for {prefix}explainer."
            for name, meaning in _COMPARED.items()
            for prefix in ("", "other_")
        },
    },
)

TABLES = (LLM_CALLS, SUBMISSIONS)
VIEWS = (COMPARISONS,)
