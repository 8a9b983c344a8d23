from ..corpus.posts import read_posts
from ..users.posts import Columns
from . import options
from .files import check_files, choose_inputs, deliver
from .terminal import show_progress


def score(
    files: options.Files = None,
    output: options.Output = None,
    example: options.Example = False,
    model: options.Model = "en_phq9",
    encoder: options.Encoder = None,
    subject: options.Subject = None,
    exact: options.Exact = False,
    device: options.Device = "cpu",
    workers: options.Workers = 1,
    text_column: options.TextColumn = None,
    user_column: options.UserColumn = None,
    id_column: options.IdColumn = None,
    time_column: options.TimeColumn = None,
    time_format: options.TimeFormat = None,
    keep: options.Keep = None,
) -> None:
    """Score each user from their posts, with the evidence."""
    inputs = choose_inputs(files, example)
    columns = Columns(
        text=text_column,
        user=user_column,
        id=id_column,
        time=time_column,
        time_format=time_format,
        keep=tuple(keep or ()),
    )
    total = check_files(inputs, output, columns, by_user=True)

    from .. import load, score_users

    nlp = load(model, subject=subject, encoder=encoder, exact=exact, device=device)
    with show_progress(total) as track:
        users = score_users(track(read_posts(inputs, columns, by_user=True)), nlp, workers=workers)
    deliver(users, output)
