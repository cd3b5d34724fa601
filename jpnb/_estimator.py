"""What scikit-learn expects of an estimator, without the second that importing it would take."""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any, Self, TypeVar, cast

from jpnb.errors import JpnbError
from jpnb.settings import TermParameters

Method = TypeVar("Method", bound=Callable[..., Any])


class Estimator(TermParameters):
    """Parameters are plain attributes, which are checked when they are used."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters by name.

        Parameters
        ----------
        deep : bool
            Ignored, since no parameter is an estimator.
        """
        return self.as_dict()

    def set_params(self, **changes: Any) -> Self:
        """Change parameters, as assigning to their attributes does.

        Parameters
        ----------
        **changes
            New values, by name.

        Returns
        -------
        self
        """
        if unknown := changes.keys() - self.as_dict().keys():
            raise JpnbError(
                f"{', '.join(sorted(unknown))} is not a setting. "
                f"Choose from {', '.join(self.as_dict())}."
            )
        for name, value in changes.items():
            setattr(self, name, value)
        return self

    def __sklearn_clone__(self) -> Self:
        """Parameters are shared, not copied: a Dask client has no copy."""
        clone = type(self)(**self.as_dict())
        for name in ("_requests", "_sklearn_output_config"):
            if name in vars(self):
                setattr(clone, name, dict(vars(self)[name]))
        return clone

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags

        texts = InputTags(one_d_array=True, two_d_array=False, string=True)
        return Tags(estimator_type=None, target_tags=TargetTags(required=False), input_tags=texts)


class RoutesMetadata:
    """scikit-learn's metadata routing, for `sample_weight` and `unlabelled`."""

    def set_fit_request(self, **aliases: bool | str | None) -> Self:
        """Ask a pipeline or a search to pass `sample_weight` or `unlabelled` on to `fit`.

        Parameters
        ----------
        **aliases
            For each argument: True, False, or the name under which the caller gives it.

        Returns
        -------
        self
        """
        return self._request("fit", aliases)

    def set_partial_fit_request(self, **aliases: bool | str | None) -> Self:
        """Like `set_fit_request`, for the `classes` and `sample_weight` of `partial_fit`."""
        return self._request("partial_fit", aliases)

    def set_score_request(self, **aliases: bool | str | None) -> Self:
        """Like `set_fit_request`, for the `sample_weight` of `score`."""
        return self._request("score", aliases)

    def get_metadata_routing(self) -> Any:
        """Return what was requested, as a `sklearn.utils.metadata_routing.MetadataRequest`."""
        from sklearn.utils.metadata_routing import MetadataRequest

        routing = MetadataRequest(owner=type(self).__name__)
        for (method, name), alias in self._all_requests().items():
            getattr(routing, method).add_request(param=name, alias=alias)
        return routing

    def _all_requests(self) -> dict[tuple[str, str], bool | str | None]:
        routable = [
            *((method, "sample_weight") for method in ("fit", "partial_fit", "score")),
            ("fit", "unlabelled"),
            ("partial_fit", "classes"),
        ]
        return dict.fromkeys(routable) | vars(self).get("_requests", {})

    def _request(self, method: str, aliases: dict[str, bool | str | None]) -> Self:
        requests = {(method, name): alias for name, alias in aliases.items()}
        for _, name in requests.keys() - self._all_requests().keys():
            raise TypeError(f"{method} takes no metadata called {name}.")
        self._requests = self._all_requests() | requests
        return self


def accepting_texts_and_labels(method: Method) -> Method:
    """Let scikit-learn's X and y also be given as `texts` and `labels`."""

    @wraps(method)
    def renaming(*arguments: Any, **keywords: Any) -> Any:
        for ours, theirs in (("texts", "X"), ("labels", "y")):
            if ours in keywords and theirs not in keywords:
                keywords[theirs] = keywords.pop(ours)
        return method(*arguments, **keywords)

    return cast(Method, renaming)


def not_fitted(message: str) -> JpnbError:
    """Return an error that is ours, and also scikit-learn's `NotFittedError`."""
    return _not_fitted_class()(message)


@cache
def _not_fitted_class() -> type[JpnbError]:
    from sklearn import exceptions

    class NotFittedError(JpnbError, exceptions.NotFittedError):  # type: ignore[misc]
        def __reduce__(self) -> tuple[Any, ...]:
            return not_fitted, self.args

    return NotFittedError
