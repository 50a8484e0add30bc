from types import SimpleNamespace

import pytest

from doublesix.errors import Refusal
from doublesix.release.rules_file import read_rules


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_rules_must_be_utf_8(encoding, tmp_path):
    course, text = SimpleNamespace(root=tmp_path, checks=None), "[miniopoly]\njail_fine = 35  # in €\n"
    (tmp_path / "rules.toml").write_text(text, encoding="utf-8-sig")
    assert read_rules(course) == {"miniopoly": {"jail_fine": 35}}
    (tmp_path / "rules.toml").write_text(text, encoding=encoding)
    with pytest.raises(Refusal, match="save it as UTF-8"):
        read_rules(course)
