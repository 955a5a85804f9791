"""All settings in one record, and where its values come from."""

import codecs
import os
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict
from pydantic_settings.sources import InitSettingsSource

from chessinterp.errors import ChessinterpError
from chessinterp.explainers.llm.options import LlmOptions
from chessinterp.settings.behaviour import BehaviourSettings
from chessinterp.settings.core import CoreSettings
from chessinterp.settings.gpt import GptSettings

SETTINGS_FILE = Path("chessinterp.toml")
MAX_FILE_BYTES = 1 << 20
_PREFIX = "CHESSINTERP_"


class Settings(
    CoreSettings,
    BehaviourSettings,
    LlmOptions,
    GptSettings,
    BaseSettings,
):
    model_config = SettingsConfigDict(env_prefix=_PREFIX, env_ignore_empty=True, frozen=True)

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, InitSettingsSource(settings_cls, _file_values())


def load_settings(**flags: Any) -> Settings:
    """A flag that is None, or an empty list, was not given."""
    given = {name: value for name, value in flags.items() if value is not None and value != []}
    try:
        return Settings(**given)
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0]) if fault["loc"] else "settings"
        if name in given:
            origin = f"--{name.replace('_', '-')}"
        elif os.environ.get(variable := _PREFIX + name.upper()):
            origin = variable
        else:
            origin = f"{name} in {SETTINGS_FILE}"
        # The value is left out, in case it is a key that was put in the wrong place.
        raise ChessinterpError(f"{origin}: {fault['msg'].removeprefix('Value error, ')}.") from None


def _file_values() -> dict[str, Any]:
    try:
        with SETTINGS_FILE.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise ChessinterpError(f"Cannot read {SETTINGS_FILE}: {error.strerror}.") from None
    if len(content) > MAX_FILE_BYTES:
        raise ChessinterpError(f"{SETTINGS_FILE} is larger than {MAX_FILE_BYTES >> 20} MB.")
    try:
        # Text pasted from a web page brings no-break spaces with it.
        table = tomllib.loads("\n".join(_decoded(content).replace("\xa0", " ").splitlines()))
    except (ValueError, RecursionError) as error:
        raise ChessinterpError(f"{SETTINGS_FILE} is not valid TOML: {error}.") from None
    values = {name.replace("-", "_"): value for name, value in table.items()}
    for name in values.keys() - Settings.model_fields.keys():
        close = get_close_matches(name[:60], Settings.model_fields, n=1)
        hint = f" Did you mean {close[0]}?" if close else ""
        raise ChessinterpError(f"{SETTINGS_FILE}: there is no setting {name[:60]!r}.{hint}")
    return values


def _decoded(content: bytes) -> str:
    """As editors and shells on any system save it."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("cp1252")
