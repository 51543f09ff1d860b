"""Researchers' named accounts."""

import secrets
from functools import cache

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session
from werkzeug.security import check_password_hash, generate_password_hash

from webapp.core.refusal import Refusal
from webapp.storage import audit
from webapp.storage.models import Admin, Login
from webapp.study.fields import NAME

FIRST_ACCOUNT = "admin"
MIN_PASSWORD = 12


def new_password() -> str:
    return "-".join(secrets.token_hex(3) for _ in range(4))


def account_names(session: Session) -> list[str]:
    return list(session.scalars(select(Admin.name).order_by(Admin.name)))


def find_account(session: Session, name: str) -> Admin | None:
    name = name.strip().lower()
    return session.get(Admin, name) if NAME.fullmatch(name) else None


def authenticate(session: Session, name: str, password: str) -> Admin | None:
    """Takes as long for an unknown name as for a wrong password."""
    account = find_account(session, name)
    matches = check_password_hash(account.password_hash if account else _decoy(), password.strip())
    return account if matches else None


def add_account(session: Session, name: str, actor: str) -> str:
    """Returns the generated password, which is not kept."""
    name = name.strip().lower()
    if not NAME.fullmatch(name):
        raise Refusal("A name is 1 to 40 letters, digits, hyphens or underscores.")
    if find_account(session, name):
        raise Refusal(f"There is already an account called {name!r}.")
    password = new_password()
    session.add(Admin(name=name, password_hash=generate_password_hash(password)))
    audit.record(session, actor, "add account", None, name)
    return password


def set_password(session: Session, name: str, password: str, actor: str) -> Admin:
    """Signs the account out everywhere."""
    if len(password.strip()) < MIN_PASSWORD:
        raise Refusal(f"A password needs at least {MIN_PASSWORD} characters.")
    account = _require(session, name)
    account.password_hash = generate_password_hash(password.strip())
    session.execute(delete(Login).filter_by(admin=account.name))
    audit.record(session, actor, "set password", None, account.name)
    return account


def remove_account(session: Session, name: str, actor: str) -> None:
    account = _require(session, name)
    if session.scalar(select(func.count(Admin.name))) == 1:
        raise Refusal("The last account cannot be removed.")
    session.delete(account)
    audit.record(session, actor, "remove account", None, account.name)


def _require(session: Session, name: str) -> Admin:
    if account := find_account(session, name):
        return account
    raise Refusal(f"There is no account {name!r} (accounts: {', '.join(account_names(session))}).")


@cache
def _decoy() -> str:
    return generate_password_hash(new_password())
