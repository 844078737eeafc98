import pytest

from arena.table.values.contacts import is_email, is_phone, read_email, read_phone


@pytest.mark.parametrize(
    "text", ["Jo@Example.COM", "o'neill+tag@mail.my-site.example", "josé@bücher.example", "a@b.xn--p1ai"]
)
def test_well_formed_email_is_accepted(text):
    assert is_email(text)


@pytest.mark.parametrize(
    "text",
    [
        *("", "jo", "jo@example", "@example.com", "jo@@example.com", "jo..a@example.com", "jo.@example.com"),
        *("j o@example.com", "jo@-example.com", "jo@example..com", "jo@example,com", "jo@example.c"),
        *("jo at example.com", "a@example.com, B <b@example.com>", "j" * 65 + "@example.com"),
    ],
)
def test_malformed_email_is_refused_and_not_mended(text):
    assert not is_email(text)
    assert read_email(text) is None


@pytest.mark.parametrize(
    "text",
    [" JO@Example.com\u00a0", "jo@example.com\n", "MAILTO:jo@example.com", '"Li, Jo" <jo@example.com>'],
)
def test_email_is_taken_out_of_its_wrapping(text):
    assert not is_email(text)
    assert read_email(text) == "jo@example.com"


@pytest.mark.parametrize(
    ("cell", "region", "number"),
    [
        ("(212) 555-0123", "US", "+12125550123"),
        ("555.123.4567", "US", "+15551234567"),
        ("tel:1‑212‑555‑0123", "US", "+12125550123"),
        (2125550123, "US", "+12125550123"),
        (2125550123.0, "US", "+12125550123"),
        ("020 7946 0958", "GB", "+442079460958"),
        ("001 212 555 0123", "GB", "+12125550123"),
        ("+44 (0)20 7946 0958", "US", "+442079460958"),
        ("(+44) 20 7946 0958", "XX", "+442079460958"),
    ],
)
def test_phone_is_rewritten_in_e164(cell, region, number):
    assert read_phone(cell, region) == number


@pytest.mark.parametrize(
    "cell",
    [
        *(None, True, "", "n/a", "555-0123", "123", -2125550123, 212555012.3, "1-800-FLOWERS"),
        *("212-555-0123 x12", "212-555-0123 ext. 4", "212-555-0123#4", "212-555-0123 / 212-555-0124"),
    ],
)
def test_phone_that_is_partial_or_would_lose_something_is_refused(cell):
    assert read_phone(cell, "US") is None


def test_national_number_of_an_unknown_region_is_refused():
    assert read_phone("212 555 0123", "XX") is None


def test_only_e164_counts_as_a_clean_phone():
    assert is_phone("+12125550123")
    others = ["12125550123", "+1 212 555 0123", "+02125550123", "+123", "+" + "1" * 16, "+12125550123\n"]
    assert [text for text in others if is_phone(text)] == []
