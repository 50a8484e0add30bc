import re
from types import SimpleNamespace

import pytest
from support.harness import ROOT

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


def test_the_tuning_that_the_docs_show_is_accepted(tmp_path):
    (shown,) = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/api.md").read_text(encoding="utf-8"), re.S)
    (tmp_path / "rules.toml").write_text(shown, encoding="utf-8")
    assert read_rules(SimpleNamespace(root=tmp_path, checks=None))["monopoly"].keys() == {"costs", "tolerances"}
