"""Django's and Celery's settings, from the environment. docs/operating.md lists the variables."""

import os
from importlib.resources import files
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
import django_stubs_ext

from detection.errors import BadInput
from tallyrow.home import Home

django_stubs_ext.monkeypatch()  # lets annotations such as ModelForm[Block] run

HOME = Home.from_environment()
HOME.create()

DEBUG = False
S3_BUCKET, METRICS_TOKEN = os.environ.get("TALLYROW_S3_BUCKET"), os.environ.get("TALLYROW_METRICS_TOKEN")
SECRET_KEY = os.environ.get("TALLYROW_SECRET_KEY") or HOME.secret_key()
if len(SECRET_KEY) < 50 or (S3_BUCKET and not os.environ.get("TALLYROW_SECRET_KEY")):
    raise BadInput("Hosts must share a TALLYROW_SECRET_KEY of 50 characters or more, as from `openssl rand -hex 32`.")
if not (_keep_free := os.environ.get("TALLYROW_KEEP_FREE_MB", "500")).isdecimal():
    raise BadInput(f"TALLYROW_KEEP_FREE_MB is {_keep_free!r}; it should be a whole number.")
KEEP_FREE_BYTES = int(_keep_free) * 1_000_000  # for the database, which stops on a full disk

PUBLIC_URL = os.environ.get("TALLYROW_URL", "").rstrip("/")
_public = urlsplit(PUBLIC_URL)
if PUBLIC_URL and (_public.scheme not in ("http", "https") or not _public.hostname or _public.path):
    raise BadInput(f"TALLYROW_URL is {PUBLIC_URL!r}; it should be like https://orchard.example.org, with no path.")
# Listening on loopback, other names are refused, so that a web page can't reach us by pointing its own name here.
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, [_public.hostname])]
if os.environ.get("TALLYROW_ON_NETWORK"):
    ALLOWED_HOSTS = ["*"]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "tallyrow_session", "tallyrow_csrf"
if _public.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST, SECURE_REDIRECT_EXEMPT, SECURE_HSTS_SECONDS = (
        _public.netloc,
        ["^healthz$", "^metrics$"],
        180 * 86_400,
    )
    SILENCED_SYSTEM_CHECKS = [
        "security.W005",
        "security.W021",
    ]  # other sites under the name are not ours to bind to HTTPS
SECURE_CROSS_ORIGIN_OPENER_POLICY = "same-origin" if _public.scheme == "https" else None  # browsers refuse it on HTTP

_database: Any = {
    "ENGINE": "django.db.backends.postgresql",
    "HOST": str(HOME.sockets),
    "NAME": "postgres",
    "USER": "tallyrow",
}
if _url := os.environ.get("DATABASE_URL"):
    if not _url.startswith(("postgres://", "postgresql://")):
        raise BadInput("DATABASE_URL should be like postgresql://user:password@host:5432/name.")
    _database = dj_database_url.parse(_url)
DATABASES = {"default": _database | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 10)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = os.environ.get("REDIS_URL") or f"unix://{HOME.sockets}/broker"
if not REDIS_URL.startswith(("redis://", "rediss://", "unix://")):
    raise BadInput("REDIS_URL should be like redis://host:6379/0.")
CELERY_BROKER_URL = REDIS_URL.replace("unix://", "redis+socket://")
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_TRANSPORT_OPTIONS = {"max_retries": 0, "socket_connect_timeout": 2}
CELERY_TASK_PUBLISH_RETRY = False  # a lost message only delays work until the next sweep
CELERY_TASK_ACKS_LATE = CELERY_TASK_REJECT_ON_WORKER_LOST = CELERY_TASK_IGNORE_RESULT = True
CELERY_DB_REUSE_MAX = 10_000  # tasks on one database connection; by default each would open its own
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_PROC_ALIVE_TIMEOUT = 60
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_IMPORTS = ["orchards.counting.tasks"]

STORAGES = {
    "default": {"BACKEND": "tallyrow.storage.DurableStorage", "OPTIONS": {"location": HOME.files}},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if S3_BUCKET:  # its address and keys are in the usual AWS_ variables
    STORAGES["default"] = {"BACKEND": "tallyrow.s3.Bucket", "OPTIONS": {"bucket_name": S3_BUCKET}}
FILE_UPLOAD_HANDLERS = ["tallyrow.uploads.InMemory", "tallyrow.uploads.OnDisk"]
FILE_UPLOAD_TEMP_DIR = HOME.incoming
FILE_UPLOAD_MAX_MEMORY_SIZE = 16_000_000
DATA_UPLOAD_MAX_NUMBER_FILES = 1
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "orchards",
    "frontend",
]
MIDDLEWARE = [
    "tallyrow.middleware.observe",
    "django.middleware.security.SecurityMiddleware",
    "tallyrow.middleware.content_security_policy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "tallyrow.middleware.within_limits",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "tallyrow.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
LANGUAGE_CODE, TIME_ZONE = "en-gb", "UTC"

LANGUAGES = [("en-gb", "English"), ("zh-hans", "简体中文")]
LANGUAGE_COOKIE_NAME, LANGUAGE_COOKIE_AGE = "tallyrow_language", 400 * 86_400
LOCALE_PATHS, FORMAT_MODULE_PATH = [str(files("frontend") / "locale")], "frontend.formats"
LOGIN_URL, LOGIN_REDIRECT_URL, LOGOUT_REDIRECT_URL = "sign-in", "home", "sign-in"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"} for name in ("MinimumLength", "CommonPassword")
]
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["orchards.api.access.BearerToken", "orchards.api.access.BrowserSession"],
    "DEFAULT_PERMISSION_CLASSES": ["orchards.api.access.HasRole"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "orchards.api.schema.Schema",
    "EXCEPTION_HANDLER": "orchards.api.errors.as_response",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Tallyrow",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],
    "SCHEMA_PATH_PREFIX": "/api/v1/",
    "APPEND_COMPONENTS": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
}


_level, _format = os.environ.get("TALLYROW_LOG_LEVEL", "warning"), os.environ.get("TALLYROW_LOG_FORMAT")
if _level.lower() not in ("info", "warning", "error") or _format not in (None, "json", "text"):
    raise BadInput("TALLYROW_LOG_LEVEL should be info, warning or error, and TALLYROW_LOG_FORMAT json or text.")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {name.lower(): {"()": f"tallyrow.logs.{name}"} for name in ("Json", "Text")},
    "handlers": {
        "console": {"class": "logging.StreamHandler", "formatter": _format or ("text" if os.isatty(2) else "json")}
    },
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        **{ours: {"level": _level.upper()} for ours in ("tallyrow", "orchards")},
        **{name: {"level": "ERROR"} for name in ("django.request", "gunicorn.access", "celery.worker.request")},
        "gunicorn.error": {"level": "WARNING", "propagate": True},
    },
}
