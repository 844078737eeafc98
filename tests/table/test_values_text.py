import pytest

from arena.table.values.mojibake import repair_encoding
from arena.table.values.text import CASES, name_case, shape, title_case, trim


@pytest.mark.parametrize(
    ("dirty", "clean"),
    [
        ("Leeds\u00a0", "Leeds"),
        ("\t New \u2003\n York\u3000", "New York"),
        ("\ufeffLe\u00aded\u200bs\u2060", "Leeds"),
        ("a \u200b b", "a b"),
        ("\u200dLe\u200ceds\u200e \u200d", "Leeds"),
        (" \u200b ", ""),
    ],
)
def test_trim_removes_spaces_and_invisible_characters(dirty, clean):
    assert trim(dirty) == clean


@pytest.mark.parametrize("text", ["می\u200cخواهم", "👩\u200d💻", "क्\u200dष", "അവന്\u200d"])
def test_trim_keeps_the_joiners_that_are_spelling(text):
    assert trim(f" {text} ") == text


@pytest.mark.parametrize(
    "text",
    ["Mary's", "Mary’s", "3rd Street", "North-East", "'Big' Top", "(New) A/B", "Jose\u0301phine", "İzmir"],
)
def test_title_case_restores_a_title_from_either_case(text):
    assert title_case(text.upper()) == title_case(text.lower()) == text


@pytest.mark.parametrize(
    "name",
    [
        "O'Neill",
        "O’Neill’s",
        "Mary's Cafe",
        "McDonald",
        "Machine Shop",
        "Mc",
        "D'Angelo",
        "Dell'Acqua",
        "Smith-Jones",
        "Smith-McCoy",
        "John Smith III",
        "Tran Vi",
        "J.R. Ewing Jr.",
        "I'll Be There",
        "Émile Núñez",
        "Иван Петров",
        "Νίκος Παππάς",
        "İpek",
        "山田 太郎",
    ],
)
def test_name_case_restores_a_name_from_any_case(name):
    assert {name_case(name), name_case(name.upper()), name_case(name.lower())} == {name}


@pytest.mark.parametrize("text", ["mcİa", "o'İa", "ı\u0307", "a iİ", "a ıv"])
def test_name_case_is_idempotent_on_the_turkish_letters_i(text):
    assert name_case(name_case(text)) == name_case(text)


def test_name_case_gives_one_spelling_for_sharp_s():
    assert name_case("Strauß") == name_case("STRAUSS") == "Strauss"


@pytest.mark.parametrize("text", ["José", "Müller", "São Paulo", "it’s", "Рига"])
def test_repair_encoding_undoes_utf8_read_as_windows_1252(text):
    assert repair_encoding(text.encode().decode("cp1252")) == text


@pytest.mark.parametrize(
    "text",
    ["José", "SÃO PAULO", "IRMÃ MARIA", "MAÇÃ E PERA", "“ﬁne” &amp; ＡＢ", "CAFÉ®", "Åsa\r\n", "5 µm ±2°"],
)
def test_repair_encoding_leaves_good_text_alone(text):
    assert repair_encoding(text) == text


@pytest.mark.parametrize(
    ("method", "expected"),
    [("lowercase", " ab  c "), ("uppercase", " AB  C "), ("title_case", " Ab  C "), ("name", " Ab  C ")],
)
def test_casing_does_not_trim(method, expected):
    assert CASES[method](" aB  c ") == expected


@pytest.mark.parametrize(
    ("text", "pattern"),
    [("AB-1234", "AA-9999"), ("Leeds", "Aa"), ("Évry", "Aa"), ("jo@mail.com ", "a@a.a "), ("東京 ٣", "a 9")],
)
def test_shape_keeps_capitals_digits_and_punctuation(text, pattern):
    assert shape(text) == pattern
