"""Change a model's cutoff, stopwords, kind or thresholds. The corpus is not needed.

Without -o, the model is changed in place. Thresholds and word lists add to the earlier ones,
but keywords replace them. What you have not set is tuned again, and --tune does just that.

examples:
  jpnb adjust mail.jpnb --threshold spam=0.99
  jpnb adjust mail.jpnb --reset stopwords --stopwords ours.txt
  jpnb adjust news.jpnb --model bernoulli -o bernoulli.jpnb
  jpnb adjust news.jpnb --max-terms 5000 --scoring-only -o small.jpnb
"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

import jpnb
from jpnb.cli import UsageError
from jpnb.cli.commands.info import add_summary_format, print_summary
from jpnb.cli.options.inputs import add_model
from jpnb.cli.options.model_output import add_output, check_output, save_new
from jpnb.cli.options.settings import add_settings, asked_settings

ADDITIVE = {"stopwords", "stop_containing", "stop_pos", "keep", "vocabulary", "trusted_servers"}


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add_output(parser, required=False)
    parser.add_argument(
        "--scoring-only",
        action="store_true",
        help="write a small copy without dropped terms, which cannot learn",
    )
    parser.add_argument(
        "--reset",
        action="append",
        type=setting_name,
        metavar="SETTING",
        help="give a setting such as stopwords or alpha its default again; repeatable",
    )
    add_summary_format(parser)
    add_settings(parser)


def run(options: Namespace) -> None:
    if options.output:
        check_output(options)
        classifier = adjusted(jpnb.load(options.model_file), options)
        save_new(classifier, options, scoring_only=options.scoring_only)
        classifier = jpnb.load(options.output)
    elif options.scoring_only:
        raise UsageError("--scoring-only throws counts away, so it needs another file. Add -o.")
    else:
        with jpnb.edit(options.model_file) as classifier:
            adjusted(classifier, options)
    print_summary(classifier.info(), options.format)


def adjusted(classifier: "jpnb.Classifier", options: Namespace) -> "jpnb.Classifier":
    """Apply the options. Thresholds and lists add to those that the model has."""
    from jpnb._utils.labels import match_label
    from jpnb.scoring.word_lists import listed

    changes = {name: getattr(type(classifier), name) for name in options.reset or ()}
    current, asked = classifier.get_params() | changes, asked_settings(options)
    if asked.pop("tags", False) and not classifier.gives_tags:
        raise UsageError("A model of labels cannot become a tagger. Use `jpnb train --tags`.")
    for name in asked.keys() & ADDITIVE:
        earlier = listed(current[name])
        asked[name] = earlier + [each for each in asked[name] if each not in earlier]
    if isinstance(asked.get("thresholds"), dict) and current["thresholds"] is not None:
        labels, given = classifier.state_.classes, current["thresholds"]
        given = given if isinstance(given, dict) else dict.fromkeys(labels, given)
        pairs = [*given.items(), *asked["thresholds"].items()]
        asked["thresholds"] = {match_label(name, labels): value for name, value in pairs}
    return classifier.set_params(**changes | asked)


def setting_name(option: str) -> str:
    name = option.lstrip("-").replace("-", "_")
    for candidate in (name, f"{name}s"):
        if candidate in jpnb.Classifier().get_params():
            return candidate
    raise ArgumentTypeError(f"{option} is not a setting")
