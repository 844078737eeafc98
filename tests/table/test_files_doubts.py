"""Files that are easily misread: each is read rightly, pointed out, or refused with advice that works."""

import io
import re
import shlex

import openpyxl
import pytest

from arena.table.files import ReadOptions, read_bytes
from arena.wire.errors import ArenaError

FLAGS = re.compile(r"(?:--[a-z-]+(?: (?:\d+|none|comma|semicolon|\"'\"|'[^']+'))? ?)+")


def read(content, **options):
    data = content if isinstance(content, bytes) else content.encode()
    return read_bytes(data, "t.csv", ReadOptions(**options))


def refusal(content):
    with pytest.raises(ArenaError) as raised:
        read(content)
    return raised.value.message


def tables_advised(content, message):
    """The table that each piece of advice gives when it is typed into a shell, as lines of text."""
    tables = []
    for advice in FLAGS.findall(message):
        options = {}
        for flag in advice.split("--")[1:]:
            name, *value = shlex.split(flag)
            given = value[0] if value else True
            options[name.replace("-", "_")] = int(given) if name.endswith("row") else given
        grid = read(content, **options)
        tables.append(" / ".join("|".join(cell or "" for cell in row) for row in [grid.columns, *grid.rows]))
    return tables


@pytest.mark.parametrize(
    ("content", "note", "table"),
    [
        ('id,town,qty\n1,",4\n2,",9\n', "quote at line 2", 'id|town|qty / 1|"|4 / 2|"|9'),
        ('a;b;c\n1;"5;3\n2;6;4\n3;7";9\n', "quote at line 2", 'a|b|c / 1|"5|3 / 2|6|4 / 3|7"|9'),
        ("id,name\n1,'Ana'\n2,'Bo'\n", "single quotes", "id|name / 1|Ana / 2|Bo"),
        ("'id','qty'\n1,2\n", "single quotes", "id|qty / 1|2"),
        ("1.5e+00,2e-01\n3e+00,4e-01\n", "line 1", "column_1|column_2 / 1.5e+00|2e-01 / 3e+00|4e-01"),
        ("a@x.com,Hull\nb@y.org,York\n", "line 1", "column_1|column_2 / a@x.com|Hull / b@y.org|York"),
        ("A-01,Hull\nB-02,York\n", "line 1", "column_1|column_2 / A-01|Hull / B-02|York"),
        ("3 Jan 2024,x\n4 Jan 2024,y\n", "line 1", "column_1|column_2 / 3 Jan 2024|x / 4 Jan 2024|y"),
        ("Ann,yes\nBo,yes\n", "line 1", "column_1|column_2 / Ann|yes / Bo|yes"),
        ("Stock report,June 2024\nitem,qty\nPen,4\nCup,5\n", "title", "item|qty / Pen|4 / Cup|5"),
        ("Staff,June 2024\nname,town\nAnn,Leeds\n", "title", "name|town / Ann|Leeds"),
        ("Staff,Draft\n\nname,town\nAnn,Leeds\n", "title", "name|town / Ann|Leeds"),
        ("Report,Draft\nBy,Ann\nitem,qty\nPen,4\n", "title", "item|qty / Pen|4"),
    ],
)
def test_doubtful_reading_has_a_note_whose_flag_gives_the_table(content, note, table):
    (found,) = [each for each in read(content).notes if note in each and "skipped" not in each]
    assert tables_advised(content, found) == [table]


@pytest.mark.parametrize(
    "content",
    [
        "id,name,town,remark\n1,Ana,Leeds,\n2,Kerr, Bo,York,\n3,Cy,Hull,\n",
        "id,name,town,remark\n1,Ana,Leeds,\n2,Kerr, Bo,York\n3,Cy,Hull,\n",
        "id;name;town;\n1;Ana;Leeds;\n2;York;\n3;Cy;Hull;\n",
    ],
)
def test_row_whose_cells_may_have_moved_is_named(content):
    assert "the cells of line 3 may be in the wrong columns" in " ".join(read(content).notes)


@pytest.mark.parametrize(
    "content",
    [
        'id,address,zip\n1,"1 High St\nLeeds",LS1\n',
        "name,said\nAnn,'tis so\nBo,the dogs'\n",
        "name,age\nAnn,unknown\nBo,31\nCy,40\n",
        "name,town\nAnn,Leeds\nBo,York\n",
        "id,name\n1,Ann\n2,Bo\nlost,Cy\n4,Di\n5,Ed\n",
    ],
)
def test_ordinary_file_raises_no_doubt(content):
    assert read(content).notes == []


@pytest.mark.parametrize(
    ("content", "table"),
    [
        ("tags\nred\nblue;green\npink;grey\nteal;tan\n", "tags / red / blue;green / pink;grey / teal;tan"),
        ("Codes\n1\n3;4\n5;6\n7;8\n", "Codes / 1 / 3;4 / 5;6 / 7;8"),
        ("Towns\nHull,York\nYork,Ely\n", "Towns / Hull,York / York,Ely"),
        ("id,title\n1,Plain\n2,Eat\\, Sleep\n3,Other\n", "id|title / 1|Plain / 2|Eat, Sleep / 3|Other"),
        ('id,title\n1,"a \\"b\\", c"\n', 'id|title / 1|a "b", c'),
        ("id,name\n1,'Kerr, Bo'\n2,Cy\n", "id|name / 1|Kerr, Bo / 2|Cy"),
        ('a, b\n1, "x, y"\n2, z\n', "a|b / 1|x, y / 2|z"),
        ('id,a,b\n1,"x,3\n2,y,4"\n', 'id|a|b / 1|"x|3 / 2|y|4"'),
        ("Account,Main\nFrom,1/2/24\n\nOn,To,Sum\n3/2/24,Acme,7\n", "On|To|Sum / 3/2/24|Acme|7"),
        ("Account,Main,\nFrom,1/2/24,\n,,\nOn,To,Sum\n3/2/24,Acme,7\n", "On|To|Sum / 3/2/24|Acme|7"),
        ("Account,Main\nFrom,1/2/24\n\nOn,Sum\n3/2/24,7\n", "On|Sum / 3/2/24|7"),
        ("Leeds\nLat,53.8\nLon,1.5\nAlt,40\n\nOn,Low,High\n1/2/24,1,5\n", "On|Low|High / 1/2/24|1|5"),
        ("Bank;Main\nIBAN;DE12\nTo;Ann\nOn;By;Sum\n1;A;7\n2;B;8\n", "On|By|Sum / 1|A|7 / 2|B|8"),
        (
            "Expenses,,,,\n,,,,\nDate,Travel,,,\n,Air,Rail,,\n2024-01-02,0,20,5,25\n2024-01-09,9,0,7,16\n",
            "Date|Travel|column_3|column_4|column_5 / |Air|Rail|| "
            "/ 2024-01-02|0|20|5|25 / 2024-01-09|9|0|7|16",
        ),
        ("id,name,town\n1,Ann,Hull\n2,Bo\n", "id|name|town / 1|Ann|Hull / 2|Bo|"),
        ("id,name,town\n1,Ann,Hull\nSource,ONS\n", "id|name|town / 1|Ann|Hull"),
    ],
)
def test_refusal_advises_only_the_flag_that_gives_the_table(content, table):
    assert tables_advised(content, refusal(content)) == [table]


@pytest.mark.parametrize(
    "content",
    [
        "id,name,town\n1,Ann,Leeds\n2,Kerr, Bo,York\n3,Cy,Hull\n",
        "id,name,age\n1,Ann,3\n2,4\n3,Cy,5\n",
        "id,item,price\n1,Pen,4\n2,Car,1,200\n3,Cup,5\n",
        'id,name,town\n1,Ann,"Hull"\n2,"Bo,York\n3,"Cy",Ely\n',
        "id,path,q\n1,C:\\tmp,x\n2,a\\,b,y\n",
    ],
)
def test_refusal_advises_no_flag_where_each_would_corrupt_the_table(content):
    message = refusal(content)
    assert message.startswith("t.csv, line 3: ")
    assert "--" not in message


@pytest.mark.parametrize(
    ("content", "tables"),
    [
        ("id,qty\n1,2\n\nname,town,age\nAnn,Ely,3\n", ["id|qty / 1|2", "name|town|age / Ann|Ely|3"]),
        ("a,b\nPen,4\nCup,5\n\nStaff\nc,d\nAnn,31\n", ["a|b / Pen|4 / Cup|5", "c|d / Ann|31"]),
        ("a,b,c\n1,2,3\nx,y\n7,8\n", ["a|b|c / 1|2|3", "x|y / 7|8"]),
        ("p,q,r\nAnn,Ely,vet\n\nk,v\nA,fig\n", ["p|q|r / Ann|Ely|vet", "k|v / A|fig"]),
        ("a,b\n1,Al\n2,Bo\nc,d\nPen,4\nCup,5\n", ["a|b / 1|Al / 2|Bo", "c|d / Pen|4 / Cup|5"]),
        ("a,b\n1,2\n\na,b\n3,4\n\nc,d\n5,6\n", ["a|b / 1|2", "a|b / 3|4"]),
        ("id,qty\n1,4\n2,5\nsku,price\n7,1.5\n8,2\n", ["id|qty / 1|4 / 2|5", "sku|price / 7|1.5 / 8|2"]),
        ("id,name,,code,qty\n1,Ann,,A,3\n2,Bo,,,\n", []),
        ("id,name,,id,qty\n1,Ann,,7,3\n", []),
    ],
)
def test_file_with_two_tables_is_refused_with_the_flags_for_each(content, tables):
    message = refusal(content)
    assert "two tables" in message
    assert tables_advised(content, message) == tables


@pytest.mark.parametrize("titles", ["Staff\n", "Staff list\nDraft\n"])
@pytest.mark.parametrize("table", ["name,town\nAnn Lee,Ely\n", "q1,q2\nA1,B2\n"])
def test_titles_above_a_table_of_words_are_skipped(titles, table):
    assert read(titles + table).columns == table.split("\n")[0].split(",")


def test_titles_that_could_be_values_are_refused_with_both_readings():
    content = "Staff\nDraft\nName,Town\nAnn,Ely\n"
    assert tables_advised(content, refusal(content)) == [
        "Name|Town / Ann|Ely",
        "Staff / Draft / Name,Town / Ann,Ely",
    ]


def test_sheet_with_two_tables_is_refused():
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in [["id", "qty"], [1, 2], [], ["name", "town", "age"], ["Ann", "Ely", 3]]:
        book.active.append(row)
    book.save(data)
    assert "row 4: the file holds two tables" in refusal(data.getvalue())


@pytest.mark.parametrize("row", ["Bo,unknown", "Bo,thirty", "Bo,12 years", "Ann,old"])
def test_dirty_row_after_an_empty_one_is_no_second_table(row):
    assert len(read(f"name,age\nAnn,31\nDi,3\n\n{row}\nCy,40\n").rows) == 4


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("nom,ville\nHélène,Sète\n", "cp1252"),
        ("item,price\ncafé,£3\n\x1a", "cp1252"),
        ("name,town\nΝίκος,Αθήνα\n", "cp1253"),
        ("姓名,城市\n张伟,北京\n", "gb18030"),
        ("이름,도시\n김민수,서울\n", "cp949"),
    ],
)
def test_code_page_is_guessed(text, encoding):
    assert read(text.encode(encoding)).rows == [text.split("\n")[1].split(",")]


def test_note_on_a_guess_quotes_five_words_and_first_those_that_could_be_wrong():
    data = "név,város\nJózsef,Pécs\nLászló,Sümeg\nErnő,Győr\n".encode("cp1250")
    (note,) = read(data).notes
    assert re.findall("'(.*?)'", note) == ["Ernõ", "név", "város", "József", "Pécs"]
    assert read(data, encoding="cp1250").rows[-1] == ["Ernő", "Győr"]


@pytest.mark.parametrize(
    ("stored", "text"),
    [
        ("0.30000000000000004", "0.3"),
        ("-1234.5699999999997", "-1234.57"),
        ("1.1000000000000001E-7", "0.00000011"),
        ("2.9999999999999996", "3"),
        ("0.3333333333333333", "0.3333333333333333"),
        ("0.123456789012345", "0.123456789012345"),
    ],
)
def test_workbook_number_loses_its_binary_noise_and_no_real_digit(stored, text):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["total"])
    book.active.append([stored])
    book.active["A2"].data_type = "n"
    book.save(data)
    assert read(data.getvalue()).rows == [[text]]
