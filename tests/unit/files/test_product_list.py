import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pgveil.errors import InputError
from pgveil.files.product_list import read_table
from support.files import workbook, write

PRODUCTS = (["sku", "category"], [["007", "beer, dark"], ["8", ""]])


@pytest.mark.parametrize(
    "text",
    [
        'sku,category\n007,"beer, dark"\n8,\n',
        "\ufeffsku;category;\r\n007; beer, dark;\r\n\r\n8;;\r\n",
        "sep=|\nsku|category\n007|beer, dark\n8|\n",
        "sku\tcategory\n007\tbeer, dark\n8\t\n",
    ],
)
def test_a_table_in_text(tmp_path, text):
    assert read_table(write(tmp_path, text), "utf-8") == PRODUCTS


def test_a_table_in_a_workbook_and_in_parquet(tmp_path):
    book = openpyxl.Workbook()
    for row in (["sku", "category"], ["007", "beer, dark"], [8, None]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    table = pa.table({"sku": ["007", "8"], "category": ["beer, dark", None]})
    pq.write_table(table, tmp_path / "a.parquet")
    assert read_table(tmp_path / "a.xlsx", "utf-8") == PRODUCTS
    assert read_table(tmp_path / "a.parquet", "utf-8") == PRODUCTS


def test_a_row_that_does_not_fit_the_header_is_refused(tmp_path):
    with pytest.raises(InputError, match="line 3: the header names 2 columns"):
        read_table(write(tmp_path, "sku,category\n1,beer\n2,beer,dark\n"), "utf-8")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("sku,category\n1,čaj\n".encode("cp1250"), "line 2: .* Set products.encoding"),
        ("sku,category\n1,tea\n".encode("utf-16-le"), 'set products.encoding = "utf-16"'),
        ('sku,category\n1,"Fine" tea\n', "line 2: a quote ends in the middle of a cell. Write"),
        ('sku,category\n1,"tea\n', "line 2: a quote opens a cell and is never closed. Write"),
        ("sku,category\n1,tea\n2,beer\n3\n", "line 4: the header names 2 columns"),
        ("", "empty"),
        (None, "several sheets"),
    ],
)
def test_no_fault_names_a_key_of_the_source(tmp_path, content, cause):
    sheets = {"May": [["sku"]], "June": [["sku"]]}
    path = workbook(tmp_path, **sheets) if content is None else write(tmp_path, content)
    with pytest.raises(InputError, match=cause) as refusal:
        read_table(path, "utf-8")
    assert "source." not in str(refusal.value)
