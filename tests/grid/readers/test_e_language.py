from itertools import product

import pytest

from gridsift.core.errors import InputError
from gridsift.grid.readers.e_language import read_tables
from tests.grid.yards import GRIDS
from tests.shared import needs_shared

OBJECTS = [{"name": "#1 主变", "kv": "110"}, {"name": "b", "kv": ""}]
FORMS = {
    "ordinary": "<T::x a=1>\n@ id name kV\n// 序号\n% i s f\n"
    "# 1 '#1 主变' 110 // note\n#2 b -\n</T::x>",
    "tabs": "<!a=b!>\r\n<T>\r\n@id\tname\tkV\r\n#\t1\t#1 主变\t 110\r\n#\t2\tb\tNULL\r\n</t>\r\n",
    "attribute rows": "<T>\n@@ n a v\n#1 name '#1 主变'\n#2 kV 110\n#1 name b\n#2 kV ''\n</T>",
    "transposed": "<E>\n<T::x>\n@# n a o o\n# 1 name '#1 主变' b\n# 2 kV 110 null\n</T>\n</E>",
    "mismarked": '<T>\n@@ id name kV more\n# 1 "#1 主变" 110 x\n# 2 b - y\n</T>',
    "one-line objects": "<T::x name='#1 主变' kV=110 />\n<T::x name=b kV=- />",
    "2019": "<!-- a\nb -->\n<E V='1' T_Head='@'>\n<T entity='x'>\n<@> id name kV </@>\n"
    "<#> 1 '#1 主变' 110 </#>\n<#> 2 b - </#>\n</T>\n</E>",
    "2019 transposed": "<E>\n<T>\n<@#> n a o o p </@#>\n<#> 1 name '#1 主变' b </#>\n"
    "<#> 2 kV 110 - </#>\n</T>\n</E>",
    "after free text": "<Note:=Free>\nany <thing>\n</Note>\n"
    "<T>\n@ name kV\n#'#1 主变' 110\n#b -\n</T>",
}


def records(text):
    tables = read_tables(text, "f", ["t"], ["name", "kv"])
    return [record for table in tables for record in table.records()]


@pytest.mark.parametrize("form", FORMS)
def test_every_layout_gives_the_same_objects(form):
    assert records(FORMS[form]) == OBJECTS


def test_a_later_row_is_read_as_the_first_is():
    values = ["a", "-", "-1", "'-'", "NULL", "NULLs", "''", '""', "'a b'", "' '", "'O''Hara'", "a'"]
    values += ['"a b"', "a//b", "'a//b'", "主\u3000变", "<1", "/", "#1"]
    for name, kv, end in product(values, values, ["\n", " // note\r\n"]):
        row = f"# 'x y' {name}\t{kv}{end}"
        first, later = records(f"<T>\n@ other name kV\n{row}{row}</T>")
        assert first == later


def test_bare_spaces_fold_into_a_last_column_of_text():
    assert records("<T>\n@ kV name\n# 1 II 母 线\n</T>") == [{"kv": "1", "name": "II 母 线"}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<T>\n@ name kV\n# a b 1\n</T>", "line 3, table T: 3 values for 2 columns"),
        ("<T>\n@ name kV\n# a 1\n# b 2\n\n# c 3\r# d 4\r\n# e", "line 8, table T"),
        ("<T>\n@ name kV\n# a 1\n", "line 3, table T: the file is cut short"),
        ("<Other>\n@ x\n# 1\n", "table Other: the file is cut short"),
        ("<T>\n@ name kV\n# a 1\n<U>\n@ x\n</U>", "line 4, table T: the table is not closed"),
        ("<E>\n<T>\n@ name kV\n</T>\n", "line 4, the file is cut short"),
        ("# a 1", "a row outside any table"),
    ],
)
def test_damage_is_refused_with_its_place(text, message):
    with pytest.raises(InputError, match=message):
        records(text)


@needs_shared
def test_real_syntax_samples():
    sizes = {
        path.stem: [len(table.rows) for table in read_tables(path.read_text("utf-8"), "f")]
        for path in (GRIDS / "cime" / "syntax").iterdir()
    }
    assert sizes == {
        "GBT30149-2013-horizontal": [3, 3],
        "GBT30149-2013-vertical": [3],
        "GBT30149-2019-horizontal": [3],
        "GBT30149-2019-vertical": [2],
        "model-export-excerpt": [2, 7, 3, 5],
        "单列式": [4],
        "多列式": [4],
        "横表式": [58],
    }
