"""Which of a caller's variables the programs that skiff starts get."""

from __future__ import annotations

# What programs need in order to run. The rest of a caller's environment may be secrets meant for something else.
_NEEDED = {
    *("PATH", "HOME", "USER", "LOGNAME", "SHELL", "TZ", "LANG", "LANGUAGE", "TMPDIR", "TEMP", "TMP"),
    *("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "BROWSER"),
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"),
    *("NIX_SSL_CERT_FILE", "GIT_SSL_CAINFO", "PIP_CERT", "NPM_CONFIG_CAFILE", "UV_NATIVE_TLS"),
    *("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH", "SDKROOT", "DEVELOPER_DIR"),
    *("VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "PYTHONHOME", "PYENV_ROOT", "PYENV_VERSION", "PIPX_HOME"),
    *("UV_CACHE_DIR", "UV_TOOL_DIR", "UV_PYTHON", "UV_PYTHON_INSTALL_DIR"),
    *("NODE_PATH", "NODE_OPTIONS", "NVM_DIR", "NVM_BIN", "FNM_DIR", "VOLTA_HOME", "PNPM_HOME", "COREPACK_HOME"),
    *("NPM_CONFIG_PREFIX", "NPM_CONFIG_CACHE", "NPM_CONFIG_REGISTRY", "NPM_CONFIG_USERCONFIG"),
    *("BUN_INSTALL", "DENO_DIR", "PLAYWRIGHT_BROWSERS_PATH", "ASDF_DIR", "ASDF_DATA_DIR", "MISE_DATA_DIR"),
    *("JAVA_HOME", "GOPATH", "GOROOT", "CARGO_HOME", "RUSTUP_HOME", "DOTNET_ROOT", "GEM_HOME", "GEM_PATH"),
    *("DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG", "DOCKER_CERT_PATH", "DOCKER_TLS_VERIFY", "HOMEBREW_PREFIX"),
}
# These differ between two shells of one person. Passed on, they would keep the two from sharing a server.
_OF_THE_SHELL = {"_", "OLDPWD", "SHLVL", "COLUMNS", "LINES", "TERM_SESSION_ID", "SKIFF_SESSION", "SKIFF_AGENT"}
_OF_THE_LOGIN = {"XDG_SESSION_ID", "XDG_SESSION_CLASS", "XDG_VTNR", "XDG_SEAT", "XDG_ACTIVATION_TOKEN"}


def inherited(env: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in env.items() if name not in _OF_THE_SHELL}


def needed(env: dict[str, str]) -> dict[str, str]:
    return {
        name: value
        for name, value in env.items()
        if name.upper() in _NEEDED or (name.startswith(("LC_", "XDG_")) and name not in _OF_THE_LOGIN)
    }
