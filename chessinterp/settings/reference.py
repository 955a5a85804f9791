"""docs/settings.md, from the settings' own descriptions."""

from pydantic.fields import FieldInfo

from chessinterp.settings.model import Settings

_INTRODUCTION = """# Settings

A flag wins over a variable, which wins over `chessinterp.toml` in the current folder. These three
say the same:

```sh
chessinterp run --max-positions 500000
CHESSINTERP_MAX_POSITIONS=500000 chessinterp run
echo 'max_positions = 500_000' > chessinterp.toml && chessinterp run
```

In a variable, several sources have commas between them. Settings show in Dagster's history, so a
model's key is not one: it is read from `OPENAI_API_KEY` alone. `make docs` writes this page.

| Setting | Default | Meaning |
|---|---|---|
"""


def _default(field: FieldInfo) -> str:
    return "" if field.default_factory or field.default in (None, {}) else f"`{field.default}`"


def reference() -> str:
    # pydantic lists the last base's fields first; the main job's should lead.
    names = [name for base in Settings.__bases__ for name in getattr(base, "model_fields", ())]
    fields = {name: Settings.model_fields[name] for name in names}
    rows = [f"| `{name}` | {_default(f)} | {f.description} |\n" for name, f in fields.items()]
    return _INTRODUCTION + "".join(rows)


if __name__ == "__main__":
    print(reference(), end="")
