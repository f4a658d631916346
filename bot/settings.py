"""The operator's settings, from `PATCHHOUND_*` environment variables."""

from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    FilePath,
    HttpUrl,
    PositiveInt,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from models.errors import PatchhoundError

PREFIX = "PATCHHOUND_"


def _bare_address(url: HttpUrl) -> HttpUrl:
    if url.username or url.password or url.query or url.fragment:
        raise ValueError("give the server's address alone, with no user, password or query")
    return url


def _one_word(token: SecretStr) -> SecretStr:
    """HTTP libraries quote a header that they cannot send, so none may reach them."""
    text = token.get_secret_value().strip()
    if not text or not all("!" <= character <= "~" for character in text):
        raise ValueError("a token is one word of ASCII characters")
    return SecretStr(text)


def _names(names: object) -> object:
    return names.replace(",", " ").split() if isinstance(names, str) else names


Address = Annotated[HttpUrl, AfterValidator(_bare_address)]
Token = Annotated[SecretStr, AfterValidator(_one_word)]
Names = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_names)]


class ForgeSettings(BaseModel, hide_input_in_errors=True):
    url: Address | None = None  # as in a browser
    token: Token | None = None
    webhook_secret: SecretStr | None = None


class GiteaSettings(ForgeSettings):
    @model_validator(mode="after")
    def _has_address(self) -> Self:
        if self.token and not self.url:
            raise ValueError(f"a token needs {PREFIX}GITEA_URL beside it")
        return self


class GitHubSettings(ForgeSettings):
    app_id: str | None = None
    private_key_file: FilePath | None = None

    @model_validator(mode="after")
    def _has_one_identity(self) -> Self:
        if bool(self.app_id) != bool(self.private_key_file):
            raise ValueError("an App needs both _APP_ID and _PRIVATE_KEY_FILE")
        if self.app_id and self.token:
            raise ValueError("set either _TOKEN or _APP_ID, not both")
        return self


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX,
        env_nested_delimiter="_",
        env_nested_max_split=1,
        env_ignore_empty=True,
        hide_input_in_errors=True,
    )

    github: GitHubSettings = GitHubSettings()
    gitlab: ForgeSettings = ForgeSettings()
    gitea: GiteaSettings = GiteaSettings()
    forge_timeout: PositiveInt = 15  # seconds
    allow: Names = ()  # owners, groups and repositories; none means all

    @classmethod
    def load(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            fault = error.errors()[0]
            name = PREFIX + "_".join(map(str, fault["loc"])).upper()
            cause = fault["msg"].removeprefix("Value error, ")
            raise PatchhoundError(f"{name}: {cause}.") from None

    def allows(self, repository: str) -> bool:
        """Whether the bot may work on the repository of this full name."""
        path = f"{repository.lower()}/"
        return not self.allow or any(
            path.startswith(f"{name.lower().strip('/')}/") for name in self.allow
        )
