"""Threads that wait for flags in shared memory. No thread may come to one of these twice."""

from typing import Callable, List, Tuple

from .scope import Scope
from .values import absorb, value
from .writer import Writer


class Mailbox:
    """A flag and a message for each thread, which only that thread writes."""

    def __init__(self, code: Writer) -> None:
        self.code = code
        self.flags = f"flags[{code.kernel.mailboxes}]"
        self.messages = f"messages[{code.kernel.mailboxes}]"
        code.kernel.mailboxes += 1

    def send(self, stamp: str) -> None:
        code, flag = self.code, f"{self.flags}[thread]"
        # Without this fence, ptxas may move the store past a collective that waits for its reader.
        stored = f"fresh({flag}) = {stamp}; __threadfence_block();"
        raised = code.dice.pick(stored, f"atomicExch(&{flag}, {stamp});")
        code.line(f"{self.messages}[thread] = {value(code)};")
        code.line(f"__threadfence_block(); {raised}")

    def receive(self, sender: str, stamp: str) -> None:
        code, flag = self.code, f"{self.flags}[{sender}]"
        poll = code.dice.pick(f"fresh({flag})", f"fresh({flag})", f"atomicAdd(&{flag}, 0)")
        wait = code.dice.pick(
            f"while ({poll} < {stamp}) {{}}",
            f"while (true) {{ if ({poll} == {stamp}) break; }}",
            f"for (unsigned tries = 0; {poll} != {stamp}; ++tries) __nanosleep(tries % 32);",
        )
        code.line(wait)
        code.line("__threadfence_block();")
        absorb(code, f"{self.messages}[{sender}]")


def is_whole_team(scope: Scope) -> bool:
    return scope.is_complete and scope.team is not None and scope.team.threads > 32


def leader(code: Writer, scope: Scope) -> str:
    """One of the threads that are here, the same for all."""
    if scope.team and is_whole_team(scope) and not code.dice.one_in(3):
        return str(scope.team.first_thread + code.dice.below(scope.team.threads))
    return f"warp * 32 + {code.dice.pick('lowest', 'highest')}({code.counted(scope).live})"


def broadcast(code: Writer, scope: Scope) -> None:
    mailbox, sender = Mailbox(code), code.constant("sender", leader(code, scope))
    listens = f"thread != {sender}" + code.dice.pick("", " && lane % 16 == 0", " && warp % 2 == 0")
    sides: List[Tuple[str, Callable[[], None]]] = [
        (f"thread == {sender}", lambda: mailbox.send("1")),
        (listens, lambda: mailbox.receive(sender, "1")),
    ]
    keywords = ("if", code.dice.pick("if", "else if"))
    for keyword, (test, write) in zip(keywords, code.dice.pick(sides, sides[::-1])):
        with code.block(f"{keyword} ({test})"):
            code.filler(scope)
            write()


def link(code: Writer, scope: Scope) -> Tuple[str, str]:
    """Whether a thread has another before it in a chain, and which."""
    if scope.team and is_whole_team(scope) and not code.dice.one_in(3):
        first, step = scope.team.first_thread, code.dice.pick(32, 32, 20, 64)
        return code.dice.pick(
            (f"thread >= {first + step}", f"thread - {step}"),
            (f"thread + {step} < {first + scope.team.threads}", f"thread + {step}"),
        )
    side, nearest = code.dice.pick(("below", "highest"), ("above", "lowest"))
    before = code.constant("before", f"{side}({code.counted(scope).live}, lane)")
    return before, f"warp * 32 + {nearest}({before})"


def chain(code: Writer, scope: Scope) -> None:
    mailbox, (waits, sender) = Mailbox(code), link(code, scope)
    with code.block(f"if ({waits})"):
        mailbox.receive(sender, "1")
    code.filler(scope)
    mailbox.send("1")


def ping_pong(code: Writer, scope: Scope) -> None:
    """Pairs of threads answer each other. A reply tells that the last message has been read."""
    mailbox, stamp = Mailbox(code), code.kernel.new_name("round")
    if scope.team and is_whole_team(scope) and code.dice.one_in(2):
        bit = code.dice.pick(32, 64) if scope.team.threads > 64 else 32
        has_partner = f"(thread ^ {bit}) - {scope.team.first_thread} < {scope.team.threads}"
    else:
        bit = code.dice.pick(1, 4, 16)
        has_partner = f"has({code.counted(scope).live}, lane ^ {bit})"
    rounds = f"for (unsigned {stamp} = 1; {stamp} <= {code.dice.between(2, 3)}; ++{stamp})"
    with code.block(f"if ({has_partner})"), code.block(rounds):
        with code.block(f"if (thread & {bit})"):
            mailbox.receive(f"thread ^ {bit}", stamp)
            mailbox.send(stamp)
        with code.block("else"):
            mailbox.send(stamp)
            mailbox.receive(f"thread ^ {bit}", stamp)
