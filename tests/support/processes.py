"""Small workflows of a test's own, in place of the starter's, whose one write lands in a table."""

import textwrap

PEOPLE = """
    id,name,email,office,language,manager,roles,wecom,slack,partner,status
    ceo,Cee Oh,,london,en,,ceo,,U1,,
    vee,Vee Pee,,london,en,ceo,director,,U2,,
    max,Max Boss,,london,en,vee,,,U3,,
    ann,Ann Asker,,london,en,max,,,U4,pat,
    bob,Bob Asker,,london,en,max,,,U5,gus,
    pat,Pat Partner,,london,en,ceo,legal,,U6,pat,
    fin,Fin One,,london,en,ceo,finance,,U7,,
    fay,Fay Two,,london,en,ceo,finance legal,,U8,,
    ian,Ian Tech,,london,en,ceo,it,,U9,nobody-known,
    ivy,Ivy Tech,,london,en,vee,it,,U10,,
    op,Op Erator,,london,en,ceo,ops,,U11,,
    gus,Gus Gone,,london,en,ceo,,,U12,,left
"""
_TOOLS = {
    "book": ("idempotent_write", "INSERT OR IGNORE INTO booked VALUES (:idempotency_key, :what)"),
    "owner_of": ("read", "SELECT owner FROM owners WHERE code = :code"),
    "free_desks": ("read", "SELECT name FROM desks WHERE seats >= :people"),
}


def company(files, **workflows):
    """Each workflow is started by its name, and gets the YAML that follows its examples."""
    files.remove_workflows()
    for path in files.root.glob("tools/*"):
        path.unlink()
    files.write("people.csv", PEOPLE)
    files.write(
        "errand.yaml",
        """
        offices: {london: {timezone: Europe/London, currency: GBP, calendar: GB-ENG}}
        currencies: {base: GBP, rates: {CNY: 0.1}}
        operators: ops
        approvals: {last_resort: finance}
        databases: {company: "sqlite:///data/company.db"}
        """,
    )
    for table in ("booked (key UNIQUE, what)", "owners (code, owner)", "desks (name, seats)"):
        files.sql(f"CREATE TABLE {table}")
    for name, (effect, sql) in _TOOLS.items():
        head = f"name: {name}\ndescription: A test's tool\nkind: sql\ndatabase: company\nsandbox: true"
        files.write(f"tools/{name}.yaml", f"{head}\neffect: {effect}\nsql: {sql}\n")
    for name, body in workflows.items():
        head = f"name: {name}\ntitle: {name}\nexamples: [{name}, {name} please, start a {name}]\nkeywords: [{name}]"
        files.write(f"workflows/{name}.yaml", f"{head}\n{textwrap.dedent(body)}")
    return files


def booked(files):
    return [what for (what,) in files.sql("SELECT what FROM booked")]
