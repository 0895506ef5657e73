"""Assets as descriptions. DAGs and tasks can name them; only a scheduler records their events."""

import os
from dataclasses import dataclass, field
from typing import Any, ClassVar
from urllib.parse import parse_qsl, urlencode, urlsplit


class BaseAsset:
    def __or__(self, other: "BaseAsset") -> "BaseAsset":
        return AssetAny(*(self.objects if isinstance(self, AssetAny) else [self]), other)

    def __and__(self, other: "BaseAsset") -> "BaseAsset":
        return AssetAll(*(self.objects if isinstance(self, AssetAll) else [self]), other)


@dataclass
class AssetAccessControl:
    producer_teams: list[str] = field(default_factory=list)
    consumer_teams: list[str] | None = None
    allow_global: bool = True


@dataclass
class AssetWatcher:
    name: str
    trigger: Any


class Asset(os.PathLike[str], BaseAsset):
    asset_type: ClassVar[str] = "asset"

    def __init__(
        self,
        name: str | None = None,
        uri: Any = None,
        *,
        group: str | None = None,
        extra: dict[str, Any] | None = None,
        watchers: list[AssetWatcher] | None = None,
        access_control: AssetAccessControl | None = None,
    ) -> None:
        if name is None and uri is None:
            raise TypeError("Asset() needs a name or a uri")
        self.name = str(uri) if name is None else name
        self.uri = _normalized(str(name if uri is None else uri))
        if not str(self.name).strip() or not self.uri.strip():
            raise ValueError("An asset's name and uri cannot be blank")
        if max(len(str(self.name)), len(self.uri)) > 1500:
            raise ValueError("Asset name cannot exceed 1500 characters, nor can its uri")
        self.group = self.asset_type if group is None else group
        self.extra, self.watchers = extra or {}, watchers or []
        self.access_control = access_control or AssetAccessControl()

    @staticmethod
    def ref(*, name: str = "", uri: str = "") -> "AssetRef":
        if bool(name) == bool(uri):
            raise TypeError("Asset.ref() takes a name or a uri, and not both")
        return AssetNameRef(name) if name else AssetUriRef(uri)

    def __fspath__(self) -> str:
        return self.uri

    def __eq__(self, other: object) -> bool:
        names = ("name", "uri", "group", "extra", "watchers")
        return isinstance(other, Asset) and all(vars(other)[n] == vars(self)[n] for n in names)

    def __hash__(self) -> int:
        return hash((self.name, self.uri))

    def __repr__(self) -> str:
        return f"{type(self).__name__}(name={self.name!r}, uri={self.uri!r})"


class Dataset(Asset):
    asset_type = "dataset"


class Model(Asset):
    asset_type = "model"


class AssetRef(BaseAsset): ...


@dataclass(frozen=True)
class AssetNameRef(AssetRef):
    name: str


@dataclass(frozen=True)
class AssetUriRef(AssetRef):
    uri: str


@dataclass(frozen=True)
class AssetAlias(BaseAsset):
    name: str
    group: str = field(default="asset", kw_only=True)


class AssetBooleanCondition(BaseAsset):
    def __init__(self, *objects: BaseAsset) -> None:
        if not all(isinstance(each, BaseAsset) for each in objects):
            raise TypeError("A condition can be made only of assets")
        self.objects = objects

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and other.objects == self.objects

    def __hash__(self) -> int:
        return hash(self.objects)


class AssetAny(AssetBooleanCondition): ...


class AssetAll(AssetBooleanCondition): ...


def _normalized(uri: str) -> str:
    """Two spellings of one address are one asset, and an asset holds no password."""
    parts = urlsplit(uri)
    if not parts.scheme or parts.scheme.startswith("x-"):
        return uri
    if parts.scheme == "airflow":
        raise ValueError("The scheme 'airflow' is reserved, and no asset may use it")
    return parts._replace(
        netloc=parts.netloc.rpartition("@")[2] if parts.password else parts.netloc,
        path=parts.path.rstrip("/") or "/",
        query=urlencode(sorted(parse_qsl(parts.query))),
        fragment="",
    ).geturl()
