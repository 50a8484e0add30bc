import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from doublesix.files import decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize(
    "written", ["de Méré; 5 €\r\n", "Zoë0.8668\n", "Student,ID\r\nSøren Núñez,7\r\n", "# coding: cp1252 é"]
)
def test_text_is_read_in_any_usual_encoding_and_can_be_written_back(written, encoding):
    data = written.encode(encoding)
    text, found, bom = decode(data)
    assert text == written and bom + text.encode(found) == data


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text("≈χ²π李─🎲é€ 0.49%\n\x1b"), st.sampled_from(["utf-8", "utf-8-sig"]))
def test_utf_8_is_never_taken_for_another_encoding(written, encoding):
    assert decode(written.encode(encoding))[:2] == (written, "utf-8")


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.sampled_from([b"", b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff\0"]), st.binary())
def test_any_bytes_can_be_written_back(start, rest):
    text, found, bom = decode(start + rest)
    assert bom + text.encode(found) == start + rest
