from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..cohorts.design import SPLITS, Basis, Design
from ..corpus.writers import check_output, write_results
from .privacy import PrivacyOptions
from .reading import ReadOptions, report_counts
from .terminal import print_note


def cohort(
    files: Annotated[list[Path], Argument(metavar="FILE", help="A dump of posts.")],
    output: Annotated[Path, Option("--output", "-o", help="A .jsonl, .csv or .parquet file.")],
    by: Annotated[Basis, Option(help="What makes a user a case.")] = "diagnosis",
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
    design = Design(
        by="community" if community else by,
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
    check_output(output, [*source.files, *privacy.files])
    key = privacy.make_privacy(source.columns).key

    from ..cohorts.building import Cohort

    drawn = Cohort(source, design, key=key)
    write_results(drawn, output)
    report_counts(source)
    counts = drawn.counts
    for split in SPLITS:
        print_note(
            f"{split}: {counts['cases'][split]:,} cases, {counts['controls'][split]:,} controls"
        )
    if dropped := counts["cases_with_too_few_posts"]:
        print_note(f"Left out {dropped:,} cases with fewer than {min_posts} posts to keep.")
    if short := counts["cases_short_of_controls"]:
        print_note(f"Warning: {short:,} cases have fewer than {controls} controls.")
    print_note(f"Wrote {output}")
