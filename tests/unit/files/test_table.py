import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pgveil.errors import InputError
from pgveil.files.table import read_table
from support.files import write

PRODUCTS = (["sku", "category"], [["007", "beer, dark"], ["8", ""]])


@pytest.mark.parametrize(
    "text",
    [
        'sku,category\n007,"beer, dark"\n8,\n',
        "\ufeffsku;category;\r\n007; beer, dark;\r\n\r\n8;;\r\n",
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
