import csv
import io
import json

import pytest

from pgveil import limits
from pgveil.errors import InputError
from pgveil.files.rules.patterns import read_rules
from support.files import workbook, write

AWKWARD = ["O'Brien's", "a,b", '5" nail', "{x} => {y}", "\\N", " 007 ", "🍵", "a\nb", "#SUP: 1"]


def read_patterns(path):
    return read_rules(path).patterns


def patterns(folder, text):
    return [items for _, items in read_patterns(write(folder, text))]


@pytest.mark.parametrize(
    "text",
    [
        "antecedents,consequents,lift\n\"frozenset({'a b', 'c'})\",frozenset({'7'}),1.5\n",
        ",support,itemsets\n0,0.5,\"frozenset({np.str_('a b'), 'c ', np.int64(7)})\"\n",
        "support;itemsets\n0,5;frozenset({a b, c, 7})\n",
        'antecedents,consequents\n"a b, c",7\n',
        '"rules","support"\n"{a b,c} => {7}",0.1\n',
        '"";"rules";"support"\n"1";"{a b,c} => {7}";0,1\n',
        '"rules" "support"\n"1" "{a b,c} => {7}" 0.1\n',
        "rules,support\n{a b,c} => {7},0.1\n",
        "items,support\n{a b,c,7},0.1\n",
        'Mined in May\n\n"LHS","RHS","count"\n"{a b,c}","{7}",3\n',
        '"items","support"\n"{a b,c,7}",0.1\n',
        "    lhs        rhs support\n[1] {a b,c} => {7} 0.1\n",
        "@ITEM=1=a b\n@ITEM=2=c\n1 2 ==> 7 #SUP: 3 #CONF: 0,75\n",
        "\ufeff# secrets\r\n\r\na b, c, 7, c\r\n",
        "a b;c;7\n",
        '"a b" c 7\n',
        "a b, c -> 7\n",
        "{a b,c} => {7}\n",
        '["a b", "c", 7]\n',
        "items\na b,c,7\n",
        "{a b, c} -> {7} (conf: 1.000, supp: 0.500, lift: 1.500, conv: 9.000)\n",
        "[{a b, c} -> {7}]\n",
        "=== Run information ===\n\nRelation: x\n\nBest rules found:\n\n"
        " 1. a b=t c=t 8 ==> 7=t 7    <conf:(0.88)> lift:(1.2) lev:(0.03) [1] conv:(3.3)\n\n",
        " 1. a b=yes c=1 8 ==> 7=TRUE 7    conf:(0.88)\n",
        "FPGrowth found 1 rules (displaying top 1)\n\n"
        " 1. [a b=t, c=t]: 8 ==> [7=t]: 7   <conf:(0.88)> lift:(1.2) lev:(0.03) conv:(3.3) \n",
    ],
)
def test_rules_as_they_are_written(tmp_path, text):
    assert patterns(tmp_path, text) == [("a b", "c", "7")]


@pytest.mark.parametrize(
    "rows",
    [
        [[None, "antecedents", "consequents"], [0, "frozenset({'a b', 'c'})", "frozenset({'7'})"]],
        [["Mined in May"], [], ["rules", "support"], ["{a b,c} => {7}", 0.5]],
        [["lhs", None, "rhs", "lift"], ["{a b,c}", "=>", "{7}", 2]],
        [["a b", "c", 7]],
        [["{a b,c}", "=>", "{7}"]],
        [["a b, c => 7"]],
    ],
)
def test_rules_in_a_workbook(tmp_path, rows):
    [(line, items)] = read_patterns(workbook(tmp_path, Rules=rows))
    assert (line, items) == (len(rows), ("a b", "c", "7"))


def test_no_sheet_of_rules_is_passed_over(tmp_path):
    with pytest.raises(InputError, match="2 sheets have cells"):
        read_patterns(workbook(tmp_path, May=[["a", "b"]], June=[["c", "d"]]))


def test_a_printed_list_has_several_rules_on_a_line(tmp_path):
    assert patterns(tmp_path, "[{a, b} -> {c}, {d} -> {e}]\n") == [("a", "b", "c"), ("d", "e")]


def test_rules_above_the_heading_of_weka_count_too(tmp_path):
    rule = "1. {}=t 8 ==> tea=t 7 conf:(0.9)\n".format
    text = f"{rule('gin')}Apriori\nBest rules found:\n{rule('jam')}"
    assert patterns(tmp_path, text) == [("gin", "tea"), ("jam", "tea")]


def test_a_value_of_weka_that_is_no_flag_stays_in_the_item(tmp_path):
    assert patterns(tmp_path, "1. tea=t 8 ==> size=big 7 conf:(0.9)\n") == [("tea", "size=big")]


@pytest.mark.parametrize(
    "text",
    [
        '"rules","lift"\n"{} => {tea}",1\n"{jam} => {tea}",2\n',
        "LHS,RHS\n{},{tea}\n{jam},{tea}\n",
        "    lhs      rhs\n[1] {}    => {tea} 1\n[2] {jam} => {tea} 2\n",
        "\n ==> tea #SUP: 6\njam ==> tea #SUP: 5\n",
    ],
)
def test_a_rule_with_an_empty_side_is_skipped(tmp_path, text):
    assert read_rules(write(tmp_path, text)).skipped == [2]
    assert patterns(tmp_path, text) == [("jam", "tea")]


def test_each_entry_has_its_line(tmp_path):
    path = write(tmp_path, "1 2 #SUP: 3\n\n2 ==> 1 #SUP: 3 #CONF: 0,6\n")
    assert read_patterns(path) == [(1, ("1", "2")), (3, ("2", "1"))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("whole milk\ntea,lemon\n", [("whole milk",), ("tea", "lemon")]),
        ('"rules"\n"{007} => {7}"\n"{1e3} => {0x10}"\n', [("007", "7"), ("1e3", "0x10")]),
        ("[red] [blue]\n#1 %s\n", [("[red]", "[blue]"), ("#1", "%s")]),
        ("gin,tonic\nitems,tea\n(x),y\n", [("gin", "tonic"), ("items", "tea"), ("(x)", "y")]),
        ("{a,b}\n{c}\n", [("a", "b"), ("c",)]),
    ],
)
def test_items_stay_text(tmp_path, text, expected):
    assert patterns(tmp_path, text) == expected


@pytest.mark.parametrize(
    "rows",
    [
        [["items", "support"], [json.dumps(AWKWARD), 3]],
        [["if", "then", "lift"], [json.dumps(AWKWARD[:4]), json.dumps(AWKWARD[4:]), 1.5]],
    ],
)
def test_mined_csv(tmp_path, rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    assert patterns(tmp_path, text.getvalue()) == [tuple(AWKWARD)]


@pytest.mark.parametrize(
    "document",
    [
        {"transactions": 9, "itemsets": [{"items": AWKWARD, "support": 3}]},
        {"rules": [{"if": AWKWARD[:4], "then": AWKWARD[4:], "lift": 2}]},
    ],
)
def test_mined_json(tmp_path, document):
    assert patterns(tmp_path, json.dumps(document, indent=2)) == [tuple(AWKWARD)]


def test_cells_are_never_evaluated(tmp_path):
    mark = tmp_path / "mark"
    cell = f"frozenset([open('{mark}', 'w')])"
    with pytest.raises(InputError, match="line 2"):
        patterns(tmp_path, f'support,itemsets\n1,"{cell}"\n')
    assert not mark.exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no pattern"),
        ("{} => {tea}\n", "every rule has an empty side"),
        ("1. a=t 8 ==> b=t 7 conf:(0.9)\ngin,tonic\n", "line 2: this line is not one of Weka's"),
        ("rules,support\n", "no pattern"),
        ('{"itemsets": []}', "no pattern"),
        ('{"itemsets": [', "not JSON"),
        ('{"rules": [{"if": ["a"]}]}', "JSON needs"),
        ("items,support\n[],3\n", "line 2: this pattern lacks an item"),
        ("antecedents,consequents\nfrozenset({'a'})\n", "line 2: this row does not fit"),
        ('a,b\nc,"d\n', "line 2: a bracket or a quote"),
        ("gin,tonic\nrules,support\n{a} => {b},1\n", "line 1: this may be a pattern"),
        (b"caf\xe9,tea\n", "hide.encoding"),
    ],
)
def test_faults_are_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        patterns(tmp_path, text)


def test_the_limit_counts_every_rule_as_the_job_does(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PATTERN_COUNT", 2)
    assert len(patterns(tmp_path, "a ==> b\nb ==> a\n")) == 2
    with pytest.raises(InputError, match="line 3: this is over the limit of 2 patterns"):
        patterns(tmp_path, "a b\n" * 9)
