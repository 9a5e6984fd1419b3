"""A view hides nothing from a role that can read around it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from psycopg.sql import SQL, Literal

from pgveil.database.relations import Relation, find_relation, names_of
from pgveil.database.session import Session
from pgveil.dataset.dataset import Dataset
from pgveil.errors import DatabaseError, GuaranteeError, InputError
from pgveil.job.model import Job
from pgveil.job.partners import Release
from pgveil.release.view import View
from pgveil.suggest import nearest


def check_roles(session: Session, job: Job) -> None:
    known = session.column("readers.roles")
    place = "[[partners]]" if job.partners else "release.grant"
    for role in job.release.grant:
        if role not in known:
            advice = nearest(role, known) or "Name a role that exists; PUBLIC will not do."
            raise InputError(f'{place}: there is no role "{role}". {advice}')


def check_readers(dataset: Dataset, release: Release, may_read: Sequence[str]) -> list[str]:
    """Refuse readers that can see the source or pgveil's tables. Return warnings on the rest."""
    dataset.execute("job.make_private")
    warnings = []
    for role in release.grant:
        parameters = {"role": role}
        for bypass in _bypasses(dataset.job.session, role, may_read, own_views(dataset)):
            raise GuaranteeError(bypass)
        warnings += [
            f'"{role}" can also read the release of the job "{other}". If both jobs have the same '
            "source, each release fills in what the other has deleted."
            for other in dataset.column("readers.other_releases", parameters)
        ]
    return warnings


def check_workers(dataset: Dataset, job: Job, sources: list[str]) -> None:
    """A reader's role is on a cluster's workers too, where it may have been given more."""
    for role in job.release.grant if dataset.cluster else ():
        tables = Literal(sources) + SQL("::text[]")
        powers = dataset.compose("readers.powers", role=Literal(role))
        readable = dataset.compose("shards.readable", role=Literal(role), table_names=tables)
        for query, fact in ((powers, "has the powers of"), (readable, "can read or change")):
            given = {"query": query.as_string()}
            for node, success, found in dataset.execute("shards.on_workers", given):
                if not success:
                    raise DatabaseError(f"The readers could not be checked on {node}: {found}.")
                if found:
                    advice = "Take that away on the worker itself."
                    raise GuaranteeError(_refusal(f'"{role}" {fact} {found} on {node}', advice))


def bypasses_elsewhere(
    session: Session, job: Job, bypasses: list[str], warnings: list[str]
) -> None:
    """In source.database. A reader may have any login there, so this cannot settle the matter."""
    known = session.column("readers.roles")
    for audience in job.audiences.values():
        for role in (role for role in audience.grant if role in known):
            found = _bypasses(session, role, audience.may_read, [])
            bypasses += [f"In {session.database}: {bypass}" for bypass in found]
    if job.release.grant:
        warnings.append(
            f"The source is in {session.database}. There, only roles with the readers' names could "
            "be checked. Make sure that the readers have no other way to read it."
        )


def own_views(dataset: Dataset) -> list[int]:
    return dataset.column("readers.own_views")


def _bypasses(
    session: Session, role: str, may_read: Sequence[str], own: list[int]
) -> Iterator[str]:
    harmless = [find_relation(session, name).oid for name in may_read]
    parameters = {"role": role, "harmless": harmless, "own": own}
    for holder, power in session.execute("readers.powers", role=Literal(role)):
        through = "" if holder == role else f' is a member of "{holder}", which'
        yield _refusal(f'"{role}"{through} {power}', "Take that away, or grant another role.")
    for relation, private in session.execute("readers.readable", parameters):
        advice = "REVOKE that access: it may come through PUBLIC, a membership or a default."
        if not private:
            advice += " If the table says nothing of transactions, list it in may_read."
        verb = "read or change" if private else "read"
        yield _refusal(f'"{role}" can {verb} {names_of(session, [relation])[0]}', advice)


def check_partners(dataset: Dataset, job: Job, views: Sequence[View]) -> list[str]:
    """Refuse a reader that can see more than its slices. Call it once the views are granted."""
    for fact in outside_slices(dataset, job, views):
        raise GuaranteeError(
            f"Nothing was published. {fact}. REVOKE that access: it may come through PUBLIC or a "
            "membership."
        )
    times = Counter(role for one in job.audiences.values() for role in set(one.grant))
    return [
        f'"{role}" is a reader of {count} partners, so it sees all their slices.'
        for role, count in times.items()
        if count > 1
    ]


def outside_slices(dataset: Dataset, job: Job, views: Sequence[View]) -> Iterator[str]:
    grants = {view.dataset.release: job.audiences[view.name].grant for view in views}
    known = dataset.column("readers.roles") if job.release.grant else []
    for table, own in ({"release": ()} | grants).items():
        for role in (role for role in job.release.grant if role not in own and role in known):
            parameters = {"role": role, "table": dataset.table(table).as_string(), "own": []}
            found = dataset.column("readers.readable_over", parameters)
            for name in names_of(dataset.job.session, found) if found else ():
                yield f'The role "{role}" can read {name}, which is outside its slice'


def refuse_readers_functions(session: Session, source: Relation, readers: Sequence[str]) -> None:
    parameters = {"relation": source.oid, "readers": list(readers)}
    for routine, reader in session.execute("readers.planted", parameters):
        raise GuaranteeError(
            f'The source calls the {routine}, which the reader "{reader}" owns. It would run as '
            "the job's role. Drop it or give it another owner."
        )


def check_publications(dataset: Dataset) -> list[str]:
    return [
        f'The publication "{name}" carries pgveil\'s ledger, patterns and secret seed. Its '
        "subscribers must be as private as this database; if one is not, list the publication's "
        "tables by name."
        for name in dataset.column("readers.publications")
    ]


def _refusal(fact: str, advice: str) -> str:
    return (
        f"Nothing was published: the role {fact}, so the view would hide nothing from it. {advice}"
    )
