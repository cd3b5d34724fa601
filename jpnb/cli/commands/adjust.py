"""Change a model's cutoff, stopwords, kind or thresholds. The corpus is not needed.

Without -o, the model is changed in place.

examples:
  jpnb adjust mail.jpnb --threshold spam=0.99
  jpnb adjust news.jpnb --model bernoulli -o bernoulli.jpnb
  jpnb adjust news.jpnb --max-terms 5000 --scoring-only -o small.jpnb
"""

from argparse import ArgumentParser, Namespace

import jpnb
from jpnb.cli import UsageError
from jpnb.cli.commands.info import add_summary_format, print_summary
from jpnb.cli.options.inputs import add_model
from jpnb.cli.options.model_output import add_output, check_output, save_new
from jpnb.cli.options.settings import add_settings, asked_settings


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add_output(parser, required=False)
    parser.add_argument(
        "--scoring-only",
        action="store_true",
        help="write a small copy without dropped terms, which cannot learn",
    )
    add_summary_format(parser)
    add_settings(parser)


def run(options: Namespace) -> None:
    changes = asked_settings(options)
    if options.output:
        check_output(options)
        classifier = jpnb.load(options.model_file).set_params(**changes)
        save_new(classifier, options, scoring_only=options.scoring_only)
        classifier = jpnb.load(options.output)
    elif options.scoring_only:
        raise UsageError("--scoring-only throws counts away, so it needs another file. Add -o.")
    else:
        with jpnb.edit(options.model_file) as classifier:
            classifier.set_params(**changes)
    print_summary(classifier.info(), options.format)
