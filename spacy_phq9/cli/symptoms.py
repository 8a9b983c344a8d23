import sys

from ..corpus.posts import read_posts
from ..users.posts import Columns
from . import options
from .files import check_files, choose_inputs, deliver
from .terminal import show_progress


def symptoms(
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
    keep: options.Keep = None,
) -> None:
    """Find the symptoms in each post, with the evidence."""
    inputs = choose_inputs(files, example)
    columns = Columns(text=text_column, user=user_column, id=id_column, keep=tuple(keep or ()))
    total = check_files(inputs, output, columns, by_user=False)

    from .. import load, score_posts

    nlp = load(model, subject=subject, encoder=encoder, exact=exact, device=device)
    # Rows that stream to the terminal would tear the bar.
    with show_progress(total, enabled=bool(output) or not sys.stdout.isatty()) as track:
        deliver(track(score_posts(read_posts(inputs, columns), nlp, workers=workers)), output)
