"""The settings of the optional models: the language model, and the sentence model that helps to choose the workflow."""

import re
from datetime import timedelta
from typing import Literal, Self

from pydantic import Field, SecretStr, field_validator, model_validator

from config.fields import Duration, Spec

Provider = Literal["openai", "deepseek", "qwen", "ollama", "vllm", "other"]


class LanguageModelSettings(Spec):
    # No default: people's messages go only where an operator has pointed them.
    url: str | None = None
    model: str = ""
    # Without one, it is guessed from the address and the model's name.
    provider: Provider | None = None
    api_key: SecretStr = SecretStr("")
    # For the whole call, from connecting to the reply's last byte.
    timeout: Duration = timedelta(seconds=5)
    max_tokens: int = Field(default=256, ge=16, le=8192)
    daily_tokens: int = Field(default=200_000, ge=1)
    # The documents whose passages it is sent, to word an answer. Public ones are not limited to roles or offices.
    documents: Literal["none", "public", "all"] = "public"

    @property
    def enabled(self) -> bool:
        return self.url is not None

    @field_validator("url")
    @classmethod
    def _base_address(cls, url: str | None) -> str | None:
        if url is None:
            return None
        if not re.fullmatch(r"https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:[0-9]{1,5})?(/[^\s?#]*)?", url):
            raise ValueError(
                "this is not the address of an API. Write one such as http://127.0.0.1:8000/v1, "
                "with no password or query, and put the key in ERRAND_LLM__API_KEY."
            )
        # Vendors show the whole address as often as its base.
        return url.rstrip("/").removesuffix("/chat/completions")

    @field_validator("api_key")
    @classmethod
    def _fits_a_header(cls, pasted: SecretStr) -> SecretStr:
        key = pasted.get_secret_value().strip()
        if not re.fullmatch(r"[!-~]*", key):
            raise ValueError("this is not an API key. Copy it again, without spaces or line breaks.")
        return SecretStr(key)

    @model_validator(mode="after")
    def _names_its_model(self) -> Self:
        if self.enabled and not self.model:
            raise ValueError("the language model has an address and no name. Also set ERRAND_LLM__MODEL.")
        return self


class Routing(Spec):
    # A sentence-transformers name, a folder (relative to the workspace), or `none`.
    model: str = Field(default="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", min_length=1)
    # The same for the cross-encoder that reads the best passages of documents. It is used only beside `model`.
    reranker: str = Field(default="cross-encoder/mmarco-mMiniLMv2-L12-H384-v1", min_length=1)

    @property
    def wants_embeddings(self) -> bool:
        return self.model.strip().lower() != "none"
