"""`pgveil mine`."""

import csv
import json
import sys
from enum import StrEnum
from typing import Annotated

from typer import Option

import pgveil
from pgveil.cli.failures import reported
from pgveil.cli.options import Database, Job, Json, LogSql, MinConfidence, MinSupport, Partner
from pgveil.cli.terminal import itemset, note, percent, print_json, progress, table, warn
from pgveil.errors import InputError
lazy from pgveil.operations.mine import Mined


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


def mine(
    job: Job,
    database: Database = None,
    log_sql: LogSql = None,
    min_support: MinSupport = None,
    released: Annotated[bool, Option("--released", help="Mine the view, as a reader.")] = False,
    partner: Partner = None,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Mine this column of the product list.")
    ] = None,
    closed: Annotated[bool, Option("--closed", help="Only closed itemsets.")] = False,
    maximal: Annotated[bool, Option("--maximal", help="Only maximal itemsets.")] = False,
    rules: Annotated[bool, Option("--rules", help="Association rules.")] = False,
    min_confidence: MinConfidence = None,
    min_lift: Annotated[float | None, Option(min=0, help="The least lift of a rule.")] = None,
    item: Annotated[
        list[str] | None, Option(help="Only with this item or group. Can repeat.")
    ] = None,
    min_length: Annotated[int, Option(min=1, help="The fewest items.")] = 1,
    max_length: Annotated[int | None, Option(min=1, help="The most items.")] = None,
    top: Annotated[int | None, Option(min=1, help="Only the first so many.")] = None,
    form: Annotated[
        Format | None, Option("--format", help="A table on a terminal, otherwise CSV.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List frequent itemsets or rules. The CSV and the JSON work as hide.file."""
    form = Format.json if as_json else form or (Format.table if sys.stdout.isatty() else Format.csv)
    with reported(form == Format.json, names=True):
        if closed and maximal:
            raise InputError("Choose one of --closed and --maximal.")
        with progress() as listener:
            mined = pgveil.mine(
                job,
                database=database,
                released=released,
                partner=partner,
                by=by,
                min_support=min_support,
                kind="closed" if closed else "maximal" if maximal else "all",
                rules=rules,
                min_confidence=min_confidence,
                min_lift=min_lift,
                containing=item or (),
                min_length=min_length,
                max_length=max_length,
                top=top,
                progress=listener,
            )
        warn(mined.warnings)
        {Format.table: _table, Format.csv: _csv, Format.json: _json}[form](mined, rules)
        note(
            f"{mined.findings.total:,} {'rules' if rules else 'itemsets'} in at least "
            f"{mined.min_support:,} of {mined.findings.transactions:,} transactions, "
            f"from {mined.database}."
        )


def _table(mined: Mined, rules: bool) -> None:
    found = mined.findings
    if rules:
        rows = [
            (itemset(r.antecedent), itemset(r.consequent), r.support, percent(r.confidence), r.lift)
            for r in found.rules
        ]
        table(("If", "Then", "Support", "Confidence", "Lift"), rows, None)
    else:
        table(("Itemset", "Support"), [(itemset(i.items), i.support) for i in found.itemsets], None)


def _csv(mined: Mined, rules: bool) -> None:
    """An itemset is a JSON array: any name reads back whole, and no spreadsheet runs it."""
    found, cell = mined.findings, json.JSONEncoder(ensure_ascii=False).encode
    writer = csv.writer(sys.stdout, lineterminator="\n")
    head, by = (["by"], [cell([mined.by])]) if mined.by else ([], [])
    if rules:
        writer.writerow(("if", "then", "support", "confidence", "lift", *head))
        writer.writerows(
            (cell(r.antecedent), cell(r.consequent), r.support, r.confidence, r.lift, *by)
            for r in found.rules
        )
    else:
        writer.writerow(("items", "support", *head))
        writer.writerows((cell(one.items), one.support, *by) for one in found.itemsets)


def _json(mined: Mined, rules: bool) -> None:
    found = mined.findings
    head = {
        "database": mined.database,
        "transactions": found.transactions,
        "min_support": mined.min_support,
        "total": found.total,
    } | ({"by": mined.by} if mined.by else {})
    if rules:
        listed = [
            {"if": r.antecedent, "then": r.consequent, "support": r.support}
            | {"confidence": r.confidence, "lift": r.lift}
            for r in found.rules
        ]
    else:
        listed = [{"items": one.items, "support": one.support} for one in found.itemsets]
    print_json(head | {"rules" if rules else "itemsets": listed})
