from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..cohorts.design import SPLITS, Basis, Design
from ..corpus.files import get_manifest_path
from ..corpus.writers import check_output, hold_output, write_results
from ..errors import Phq9Error
from ..runs.manifest import write_run_file
from ..users.privacy import make_privacy
from .files import check_kept
from .privacy import PrivacyOptions
from .reading import ReadOptions, report_counts
from .terminal import print_note, print_warning


def cohort(
    files: Annotated[list[Path], Argument(metavar="FILE", help="A dump of posts.")],
    output: Annotated[Path, Option("--output", "-o", help="A .jsonl, .csv or .parquet file.")],
    by: Annotated[
        Basis | None, Option(help="What makes a user a case.", show_default="diagnosis")
    ] = None,
    community: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="The cases' subreddit. Repeatable.", show_default="depression"),
    ] = None,
    control_community: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Take controls only from this subreddit. Repeatable."),
    ] = None,
    controls: Annotated[int, Option(min=1, help="Controls for each case.")] = 3,
    min_posts: Annotated[int, Option(min=1, help="The fewest posts that a user keeps.")] = 1,
    keep_topic: Annotated[
        bool, Option("--keep-topic", help="Keep the cases' other posts about mental health.")
    ] = False,
    shares: Annotated[
        tuple[float, float, float], Option(metavar="TRAIN DEV TEST", help="The splits' sizes.")
    ] = (0.6, 0.2, 0.2),
    seed: Annotated[int, Option(help="Decides the matching's order and the splits.")] = 0,
    key_file: Annotated[
        Path | None, Option(metavar="FILE", help="Hash ids under this key, not a fresh one.")
    ] = None,
    *,
    reading: ReadOptions,
) -> None:
    """Build a labelled set of cases and matched controls from a dump."""
    if by == "diagnosis" and community:
        raise Phq9Error("--community labels by community. With --by diagnosis, use --subreddit.")
    design = Design(
        by=by or ("community" if community else "diagnosis"),
        communities=tuple(community or ["depression"]),
        control_communities=tuple(control_community or ()),
        controls=controls,
        min_posts=min_posts,
        keep_topic=keep_topic,
        shares=shares,
        seed=seed,
    )
    source = reading.open(files)
    privacy = PrivacyOptions(pseudonymize=True, key_file=key_file)
    inputs = [*source.files, *privacy.files]
    check_output(output, inputs)
    check_output(get_manifest_path(output), inputs, [".json"])
    # `no_text` only spares the advice to use a flag that this command lacks.
    key = make_privacy(True, privacy.read_key(source.columns), no_text=True, warn=print_warning).key

    from ..cohorts.building import Cohort, CohortPost

    check_kept(source.columns.keep, CohortPost)
    with hold_output(output):
        drawn = Cohort(source, design, key=key)
        write_results(drawn, output)
        counts = drawn.counts
        write_run_file(source, output, "cohort", asdict(design), counts, anonymous=True)
    report_counts(source)
    for split in SPLITS:
        print_note(
            f"{split}: {counts['cases'][split]:,} cases, {counts['controls'][split]:,} controls"
        )
    if dropped := counts["cases_with_too_few_posts"]:
        print_note(f"Left out {dropped:,} cases with fewer than {min_posts} posts to keep.")
    if short := counts["cases_short_of_controls"]:
        print_warning(f"{short:,} cases have fewer than {controls} controls.")
    print_warning("Ids are hashed, but the posts' own words can still identify their writers.")
    print_note(f"Wrote {output}")
