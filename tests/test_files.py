import codecs

import pytest

from doublesix.files import decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_text_is_read_in_any_usual_encoding_and_can_be_written_back(encoding):
    data = codecs.encode("de Méré; 5 €\r\n", encoding)
    text, found, bom = decode(data)
    assert text == "de Méré; 5 €\r\n" and bom + text.encode(found) == data
