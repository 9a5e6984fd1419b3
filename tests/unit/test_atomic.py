import os
import stat

import pytest

from pgveil.errors import InputError
from pgveil.exporting.atomic import replacing


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_the_old_file_stands_until_the_block_ends(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")
    path.chmod(0o640)
    with replacing(path) as draft:
        draft.write_text("new")
        assert path.read_text() == "old"
    assert (path.read_text(), mode(path)) == ("new", 0o640)
    assert list(tmp_path.iterdir()) == [path]


def test_an_interruption_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "out.csv") as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


def test_a_new_file_follows_the_umask(tmp_path):
    before = os.umask(0o027)
    try:
        with replacing(tmp_path / "out.csv"):
            pass
    finally:
        os.umask(before)
    assert mode(tmp_path / "out.csv") == 0o640


def test_a_private_file_is_private_from_the_start(tmp_path):
    path = tmp_path / "report.html"
    path.touch(0o644)
    with replacing(path, private=True) as draft:
        assert mode(draft) == 0o600
    assert mode(path) == 0o600


def test_a_link_survives(tmp_path):
    link = tmp_path / "latest.csv"
    link.symlink_to("real.csv")
    with replacing(link) as draft:
        draft.write_text("new")
    assert link.is_symlink()
    assert (tmp_path / "real.csv").read_text() == "new"


@pytest.mark.parametrize("name", ["missing/out.csv", "."])
def test_a_place_that_cannot_hold_the_file_is_explained(tmp_path, name):
    with pytest.raises(InputError, match="Cannot write"), replacing(tmp_path / name):
        pass
