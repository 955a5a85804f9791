import random
from collections import Counter

import pytest

from chessinterp.errors import ChessinterpError
from chessinterp.nnue.net import default_net, read_net
from chessinterp.nnue.net_file import DEFAULT_NET, NetFileError, stack_hash
from chessinterp.nnue.units import select_units

WHOLE = DEFAULT_NET.read_bytes()


def flipped(offset, mask=0x80):
    return WHOLE[:offset] + bytes([WHOLE[offset] ^ mask]) + WHOLE[offset + 1 :]


def test_the_units_of_the_small_net():
    kinds = Counter(unit.kind for unit in default_net().units)
    assert kinds == {"factor": 128, "pair": 64, "fc0": 120, "skip": 8, "fc1": 256}
    assert default_net().unit("factor_b03").index == 67
    assert stack_hash(128) == 0x6333712A


def test_selecting_units():
    chosen = select_units(default_net().units, "s0_skip, pair_0[01]")
    assert [unit.name for unit in chosen] == ["pair_00", "pair_01", "s0_skip"]
    with pytest.raises(ChessinterpError, match="Did you mean pair_"):
        select_units(default_net().units, "pair_64")


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "not an NNUE file"),
        (b"[Event 'a game']\n", "not an NNUE file"),
        (WHOLE[:50], "cut short"),
        (WHOLE[:-1], "cut short"),
        (WHOLE + b"\0", "goes on after"),
        (flipped(5), "architecture"),
        (flipped(101), "not LEB128"),
        (flipped(5000), "block of weights is damaged"),
        (flipped(3_493_198), "layer stack is damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_file_is_refused_with_the_reason(tmp_path, content, reason):
    (tmp_path / "mine.nnue").write_bytes(content)
    with pytest.raises(NetFileError, match=f"mine.nnue.*{reason}"):
        read_net(tmp_path / "mine.nnue")


def test_a_changed_weight_is_caught_by_the_checksum_in_the_name(tmp_path):
    (tmp_path / DEFAULT_NET.name).write_bytes(flipped(len(WHOLE) - 1))
    with pytest.raises(NetFileError, match="checksum"):
        read_net(tmp_path / DEFAULT_NET.name)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(NetFileError, match=r"absent\.nnue.*no such file"):
        read_net(tmp_path / "absent.nnue")


def test_fuzzed_headers_raise_nothing_else(tmp_path):
    generator = random.Random(0)
    for _ in range(40):
        damaged = flipped(generator.randrange(300), generator.randrange(1, 256))
        (tmp_path / "net").write_bytes(damaged[: generator.randrange(100_000)])
        with pytest.raises(NetFileError):
            read_net(tmp_path / "net")
