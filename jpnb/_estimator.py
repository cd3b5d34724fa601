"""What scikit-learn expects of an estimator's settings, without importing it."""

from typing import Any, Self

from jpnb.errors import JpnbError
from jpnb.settings import Settings


class Estimator(Settings):
    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return self.as_dict()

    def set_params(self, **changes: Any) -> Self:
        if unknown := changes.keys() - self.as_dict().keys():
            raise JpnbError(
                f"{', '.join(sorted(unknown))} is not a setting. "
                f"Choose from {', '.join(self.as_dict())}."
            )
        vars(self).update(self.but(**changes).as_dict())
        return self

    def __sklearn_clone__(self) -> Self:
        """Settings are shared, not copied: a Dask client has no copy."""
        return type(self)(**self.as_dict())

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags

        texts = InputTags(one_d_array=True, two_d_array=False, string=True)
        return Tags(estimator_type=None, target_tags=TargetTags(required=False), input_tags=texts)
