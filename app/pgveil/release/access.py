"""A view hides nothing from a role that can read around it."""

from pgveil.errors import GuaranteeError, InputError
from pgveil.job.model import Release
from pgveil.store.relations import find_relation, spell
from pgveil.store.workspace import Workspace
from pgveil.suggest import nearest


def check_roles(workspace: Workspace, release: Release) -> None:
    known = [name for (name,) in workspace.execute("access.roles")]
    for role in release.grant:
        if role not in known:
            advice = nearest(role, known) or "Name a role that exists; PUBLIC will not do."
            raise InputError(f'release.grant: there is no role "{role}". {advice}')


def check_readers(workspace: Workspace, release: Release) -> list[str]:
    """Refuse readers that can see the source or pgveil's tables. Return warnings on the rest."""
    harmless = [find_relation(workspace, name)[0] for name in release.may_read]
    workspace.execute("catalogue.make_private")
    warnings = []
    for role in release.grant:
        parameters = {"role": role, "view": workspace.name, "harmless": harmless}
        for holder, power in workspace.execute("access.powers", parameters):
            through = "" if holder == role else f' is a member of "{holder}", which'
            raise _refusal(f'"{role}"{through} {power}', "Take that away, or grant another role.")
        for relation, private in workspace.execute("access.readable", parameters):
            advice = "REVOKE that access: it may come through PUBLIC, a membership or a default."
            verb = "read or change" if private else "read"
            if not private:
                advice += " If the table says nothing of transactions, list it in release.may_read."
            raise _refusal(f'"{role}" can {verb} {spell(workspace, [relation])[0]}', advice)
        warnings += [
            f'"{role}" can also read the release of the job "{other}". If both jobs have the same '
            "source, each release fills in what the other has deleted."
            for (other,) in workspace.execute("access.other_releases", parameters)
        ]
    return warnings


def check_publications(workspace: Workspace) -> list[str]:
    return [
        f'The publication "{name}" carries pgveil\'s ledger, patterns and secret seed. Its '
        "subscribers must be as private as this database; if one is not, list the publication's "
        "tables by name."
        for (name,) in workspace.execute("access.publications")
    ]


def _refusal(fact: str, advice: str) -> GuaranteeError:
    return GuaranteeError(
        f"Nothing was published: the role {fact}, so the view would hide nothing from it. {advice}"
    )
