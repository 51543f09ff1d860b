"""The accounts page, and the log of what their holders have done."""

from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from webapp.admin import accounts
from webapp.core.refusal import Refusal
from webapp.storage.database import database
from webapp.storage.models import AuditEntry
from webapp.web.access import actor, admin_blueprint, start_login

blueprint = admin_blueprint("team")

LOG_PAGE = 100


@blueprint.get("/accounts")
def page(**extra: object) -> str:
    with database().read() as session:
        names = accounts.account_names(session)
    return render_template("admin/accounts.html", names=names, least=accounts.MIN_PASSWORD, **extra)


@blueprint.post("/accounts")
def add() -> ResponseReturnValue:
    name = request.form.get("name", "")
    try:
        with database().write() as session:
            password = accounts.add_account(session, name, actor())
    except Refusal as refusal:
        return page(error=str(refusal)), 400
    return page(added=name.strip().lower(), password=password)


@blueprint.post("/accounts/remove")
def remove() -> ResponseReturnValue:
    with database().write() as session:
        accounts.remove_account(session, request.form.get("name", ""), actor())
    flash("The account has been removed.")
    return redirect(url_for(".page"), 303)


@blueprint.post("/accounts/password")
def change_password() -> ResponseReturnValue:
    name, form = actor(), request.form
    try:
        with database().write() as session:
            if not accounts.authenticate(session, name, form.get("current", "")):
                raise Refusal("That is not your present password.")
            account = accounts.set_password(session, name, form.get("new", ""), name)
    except Refusal as refusal:
        return page(error=str(refusal)), 400
    start_login(account.name)
    flash("Your password has been changed, and your other browsers are signed out.")
    return redirect(url_for(".page"), 303)


@blueprint.get("/log")
@blueprint.get("/log/<int(max=2000000000):newest>")
def log(newest: int | None = None) -> str:
    query = select(AuditEntry).order_by(AuditEntry.id.desc()).limit(LOG_PAGE + 1)
    with database().read() as session:
        entries = session.scalars(query.where(AuditEntry.id <= newest) if newest else query).all()
    older = entries[LOG_PAGE].id if len(entries) > LOG_PAGE else None
    return render_template("admin/log.html", entries=entries[:LOG_PAGE], older=older)
