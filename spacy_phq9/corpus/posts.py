from collections.abc import Iterator

from ..errors import Phq9Error
from ..users.posts import Columns, Post, find_columns, make_post
from .records import Paths, read_records


def read_posts(
    paths: Paths, columns: Columns | None = None, *, by_user: bool = False
) -> Iterator[Post]:
    """Yield the posts of one file or several. With `by_user`, as `score_users` needs them.

    A post with no id gets its position, counted from 0 through all of the files.
    """
    # JSON lines may leave a field out, so only one that no row has is a mistake.
    unseen = list(columns.keep if columns else ())
    for position, record in enumerate(read_records(paths)):
        with record.locate_errors():
            post = make_post(record.values, position, columns, by_user=by_user)
        unseen = [name for name in unseen if not find_columns(tuple(record.values), (name,))]
        yield post
    if unseen:
        raise Phq9Error(f"There is no column {unseen[0]!r}. Check --keep against the header.")
