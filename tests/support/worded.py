"""A small workspace whose inputs go by cues, take free text, stay open, or are chosen from a long list."""

from config.scaffold import create_workspace
from tests.support.office import NOW, Files
from tests.support.planning import PREFIXES

_TERMS = {
    "Town": "shenzhen/Shenzhen/深圳 beijing/Beijing/北京 london/London/伦敦 york/York/约克",
    "App": "crm/CRM/客户系统 billing/Billing/计费 logs/Logs/日志",
}
_RULES = """
:Money a er:Rule ; er:workflow "apps" ; er:because "Money." ; er:when [ er:input "apps" ; er:equals "billing" ] ;
    er:adds [ er:task "finance" ; er:approver "finance" ] .
:Rush a er:Rule ; er:workflow "fault" ; er:because "Rush." ; er:when [ er:input "urgent" ; er:equals true ] ;
    er:adds [ er:task "on_call" ; er:approver "it" ] .
"""
_WORKFLOWS = {
    "visit": """
title: {en: Business trip, zh: 出差}
examples: [下周去北京出差, 我要出差, Business trip to York next week, I need a business trip]
keywords: [出差, trip]
inputs:
  origin: {type: term, of: Town, open: true, label: {en: From, zh: 出发地},
           cues: [从*, from *, "*飞", "* to", "*-"]}
  goal: {type: term, of: Town, open: true, label: {en: To, zh: 目的地}, cues: [到*, 去*, 飞*, to *, "-*"]}
  days: {type: period, looks: future, label: {en: Dates, zh: 日期}}
  reason: {type: text, takes: rest, label: {en: Reason, zh: 事由}}
""",
    "ride": """
title: Ride
examples: [Book a ride to York, I need a ride, 叫车]
inputs:
  origin: {type: term, of: Town, open: true, cues: [from *], default: "{{ requester.office }}", label: From}
  goal: {type: term, of: Town, open: true, cues: [to *], label: To}
""",
    "fault": """
title: {en: IT ticket, zh: 报修}
examples: [电脑蓝屏了, 我要报修, The printer is jammed, Raise an IT ticket]
keywords: [蓝屏, 报修, printer, ticket]
inputs:
  problem: {type: text, takes: message, label: {en: Problem, zh: 问题}}
  urgent: {type: boolean, cues: [急, rush], label: {en: Urgent, zh: 是否加急}}
""",
    "lend": """
title: Loan
examples: [Borrow a camera, I want to borrow a laptop, Can I borrow the projector]
inputs:
  out: {type: date, looks: future, cues: [from *, on *, "*借"], label: Out}
  back: {type: date, looks: future, cues: [back *, until *, "*还"], label: Back}
  giver: {type: person, optional: true, cues: [from *], label: Giver}
  taker: {type: person, optional: true, cues: [to *], label: Taker}
  deposit: {type: money, optional: true, label: {en: Deposit, zh: 押金}}
  rent: {type: money, optional: true, label: {en: Rent, zh: 租金}}
  party: {type: text, optional: true, cues: [with *, supplier *, 供应商*, 和*的], label: Party}
""",
    "apps": """
title: Apps
examples: [Access to CRM, I need access, 开通日志权限]
keywords: [access, 权限]
inputs:
  apps: {type: term, of: App, several: true, label: Apps}
  seats: {type: number, optional: true, cues: ["* seats"], label: Seats}
  budget: {type: money, optional: true, label: Budget}
  tags: {type: term, open: true, several: true, optional: true, cues: [tagged *], label: Tags}
""",
    "deal": """
title: {en: Deal, zh: 合同}
examples: [Review a contract with Acme, I need a contract approved, 和华为的合同，请审批, 我要提合同]
keywords: [contract, 合同, 签]
inputs:
  party: {type: text, cues: [with *, 和*的], label: {en: Party, zh: 对方}}
  worth: {type: money, min: 0, label: {en: Worth, zh: 合同金额}}
  starts: {type: date, looks: future, cues: [from *, 从*], label: Starts}
  ends: {type: date, looks: future, cues: [to *, 到*], label: Ends}
  apps: {type: term, of: App, several: true, optional: true, label: {en: Apps, zh: 相关应用}}
  checker: {type: person, among: ["person:tom", "person:priya"], label: {en: Checker, zh: 审核人}}
""",
    "kit": """
title: Kit
examples: [Reserve the kit, I need the kit, Kit for a shoot]
inputs:
  town: {type: term, of: Town, label: Town}
  boxes: {type: number, whole: true, optional: true, label: Boxes}
  span: {type: timespan, looks: future, max_days: 60, usual_hours: "08:00-20:00", label: When}
""",
    "order": """
title: Order
examples: [Place an order, Order from a vendor, 下单]
inputs:
  vendor: {type: term, choices: {tool: vendors, value: id, label: name}, label: Vendor}
""",
}
_VENDORS = """
def vendors() -> list:
    named = ["Acme", "Acme Holdings Ltd", "Tektronix", "泰克科技有限公司"]
    return [{"id": f"v{at}", "name": name} for at, name in enumerate([*named, *(f"Shop {n} Ltd" for n in range(900))])]
"""


def worded_workspace(root):
    create_workspace(root, NOW)
    files = Files(root)
    files.remove_workflows()
    terms = [
        f':{code} rdfs:subClassOf :{kind} ; skos:notation "{code}" ; rdfs:label "{english}"@en, "{chinese}"@zh .'
        for kind, listed in _TERMS.items()
        for code, english, chinese in (term.split("/") for term in listed.split())
    ]
    skos = "@prefix skos: <http://www.w3.org/2004/02/skos/core#> ."
    files.write("rules/worded.ttl", "\n".join([PREFIXES, skos, *terms, _RULES]))
    for name, text in _WORKFLOWS.items():
        files.write(f"workflows/{name}.yaml", f"name: {name}{text}tasks:\n  boss: {{approver: manager}}\n")
    tool = "name: vendors\nkind: python\ndescription: Vendors\nfunction: tools/vendors.py:vendors\neffect: read\n"
    files.write("tools/vendors.yaml", tool + "sandbox: true\n")
    files.write("tools/vendors.py", _VENDORS)
    return files
