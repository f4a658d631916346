import pytest

from models.artifact import Artifact
from storage.versions import Versions


def test_the_newest_version_is_live_and_old_ones_are_pruned(tmp_path):
    versions = Versions(tmp_path / "model")
    assert versions.current() is None
    for n in range(8):
        versions.publish(Artifact(bytes([n]), {"n": n}))
    assert versions.load(versions.current()) == Artifact(b"\x07", {"n": 7})
    assert sorted(path.name for path in versions.folder.glob("[0-9]")) == list("45678")


def test_a_version_that_fails_half_way_leaves_the_last_one_live(tmp_path):
    versions = Versions(tmp_path / "model")
    versions.publish(Artifact(b"good", {}))
    with pytest.raises(TypeError):
        versions.publish(Artifact(b"half", {"card": object()}))
    assert versions.load(versions.current()).weights == b"good"
