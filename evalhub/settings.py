"""Safe defaults for one machine. docs/deployment.md lists the environment variables."""

import gc
import os
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from evalhub import assets, workspace

# Python looks for cycles after every 700 new objects, which slows starting and importing.
gc.set_threshold(20_000)
env = environ.Env()


def service(variable: str, *schemes: str, library: str = "") -> str:
    """The address of one of a team's services, or "". A mistake in it is refused at the start."""
    url = os.environ.get(variable, "").strip()
    if url and not url.startswith(schemes):
        raise ImproperlyConfigured(f"{variable} must start with {' or '.join(schemes)}.")
    if url and library and not find_spec(library):
        raise ImproperlyConfigured(f"{variable} needs the team extra: pip install '.[team]'.")
    return url


WORKSPACE = workspace.home()
WORKSPACE.mkdir(mode=0o700, parents=True, exist_ok=True)
IS_DEMO = env.bool("EVALHUB_DEMO", False)
SVG_RENDERER = env.str("EVALHUB_RENDERER", "resvg")

DEBUG = False
SECRET_KEY = os.environ.get("EVALHUB_SECRET_KEY") or workspace.secret_key(WORKSPACE)
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", *env.list("EVALHUB_ALLOWED_HOSTS", default=[])]

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "scoring.activity",
    "scoring.evalsets",
    "scoring.runs",
    "scoring.ratings",
    "scoring.jobs",
    "scoring.judges",
    "annotation.studies",
    "annotation.triage",
    "annotation.audit",
    "evalhub.accounts",
    "evalhub.api",
    "evalhub.decisions.gate",
    "evalhub.decisions.rollouts",
    "evalhub.decisions.alerts",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "evalhub.pages.access.AccessMiddleware",
]
ROOT_URLCONF = "evalhub.urls"
WSGI_APPLICATION = "evalhub.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [assets.TEMPLATES],
        "OPTIONS": {
            "builtins": ["evalhub.pages.tags"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.messages.context_processors.messages",
                "evalhub.pages.navigation.context",
            ],
        },
    }
]

if _database := service("DATABASE_URL", "postgres://", "postgresql://"):
    DATABASES = {"default": env.db_url_config(_database)}
    DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 10)
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": WORKSPACE / "evalhub.sqlite3",
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                # A writer takes the lock at the start, and waits for it, instead of failing midway.
                "transaction_mode": "IMMEDIATE",
                "timeout": 60,
                # FULL: whatever was acknowledged survives a power cut too.
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
            },
        }
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_USER_MODEL = "accounts.Person"
AUTHENTICATION_BACKENDS = ["evalhub.accounts.sessions.Backend"]
SESSION_ENGINE = "evalhub.accounts.sessions"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "/accounts/login/"
LOGIN_REDIRECT_URL = "/"
OIDC_ISSUER = service(
    "EVALHUB_OIDC_ISSUER", "https://", "http://127.0.0.1:", "http://localhost:", library="authlib"
)
OIDC_CLIENT_ID = os.environ.get("EVALHUB_OIDC_CLIENT_ID", "")
OIDC_CLIENT_SECRET = os.environ.get("EVALHUB_OIDC_CLIENT_SECRET", "")
OIDC_DOMAINS = [domain.strip().lower() for domain in env.list("EVALHUB_OIDC_DOMAINS", default=[])]
if OIDC_ISSUER and not OIDC_CLIENT_ID:
    raise ImproperlyConfigured("EVALHUB_OIDC_ISSUER needs EVALHUB_OIDC_CLIENT_ID beside it.")
# Cookies ignore ports, so a demo on the same host needs names of its own.
SESSION_COOKIE_NAME = "evalhub_demo" if IS_DEMO else "evalhub_session"
CSRF_FAILURE_VIEW = "evalhub.pages.review.csrf_failure"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
if BEHIND_TLS := env.bool("EVALHUB_BEHIND_TLS", False):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]  # Health checks don't come through the proxy.
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    MIDDLEWARE.insert(1, "django.middleware.clickjacking.XFrameOptionsMiddleware")

DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000  # A prompt for each case of an uploaded folder.
DATA_UPLOAD_MAX_NUMBER_FILES = 900  # Each is held open; larger folders come as a zip.
FILE_UPLOAD_PERMISSIONS = 0o600

STORAGES: dict[str, dict[str, Any]] = {
    "default": {
        "BACKEND": "django.core.files.storage.FileSystemStorage",
        "OPTIONS": {"location": WORKSPACE / "artifacts", "allow_overwrite": True},
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
_bucket = urlsplit(service("EVALHUB_S3_URL", "s3://", library="storages"))
if SHARED_STORAGE := bool(_bucket.scheme):
    if not _bucket.netloc:
        raise ImproperlyConfigured("EVALHUB_S3_URL must name a bucket: s3://BUCKET/PREFIX.")
    STORAGES["default"] = {
        "BACKEND": "evalhub.storage.Bucket",
        "OPTIONS": {
            "bucket_name": _bucket.netloc,
            "location": _bucket.path.strip("/"),
            "tags": env.dict("EVALHUB_S3_TAGS", default={}),
        },
    }
# A worker finds work in the job table and tells itself, so the embedded broker needs no file.
BROKER_URL = service("REDIS_URL", "redis://", "rediss://", library="redis") or "memory://localhost/"

STATIC_URL = "/static/"
STATICFILES_DIRS = [assets.STATIC]
WHITENOISE_USE_FINDERS = True  # No collecting step.
WHITENOISE_MAX_AGE = 0  # Browsers check the ETag, so an upgrade never meets an old script.

USE_I18N = False
TIME_ZONE = "UTC"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django.request": {"level": "ERROR"}},
}
