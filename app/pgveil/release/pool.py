"""All that a job's partners have between them, read as if it were one view."""

from dataclasses import dataclass

from psycopg.sql import SQL, Composable

from pgveil.release.view import View, views_of


@dataclass(frozen=True)
class Pool(View):
    """The whole release, and any other row that someone has put into a partner's view."""

    def field(self, name: str) -> Composable:
        if name != "view":
            return super().field(name)
        strays = [
            self.dataset.compose("view.strays", view=one.field("view")) for one in self.parts()
        ]
        return self.dataset.compose(
            "view.pool", columns=self.columns, and_strays=SQL(" ").join(strays)
        )

    def parts(self) -> list[View]:
        return views_of(self.dataset)

    def full_name(self) -> str:
        return ", ".join(view.full_name() for view in self.parts())

    def is_edited(self) -> bool:
        return any(view.is_edited() for view in self.parts())
