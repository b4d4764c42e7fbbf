"""Shell completion: the templates in completion/, filled in from the programs' own tables."""

import re
import shlex

from interface import Command, Flag, Interface, fill

# What to offer for a value, by its name in the help. Each template knows these kinds.
KINDS = {"DIR": "folders", "URL": "folders", "FILE": "files", "PATH": "files", "REV": "refs"}


def value_kind(flag: Flag) -> str:
    return "targets" if "--target" in flag.spellings else KINDS.get(flag.value, "nothing")


def operand_words(interface: Interface, command: Command) -> list[str]:
    """Empty unless the operand is one of a fixed set."""
    if command.operand == "COMMAND":
        return [other.name for other in interface.commands]
    if command.operand == "ACTION":
        return sorted(set(re.findall(rf"{command.name} (\w+)", "\n".join(command.examples))))
    return [builder.name for builder in interface.builders] if command.name == "builders" else []


def operand_kind(interface: Interface, command: Command) -> str:
    return "words" if operand_words(interface, command) else KINDS.get(command.operand, "nothing")


def long_names(flags: list[Flag]) -> str:
    return shlex.quote(" ".join(flag.spellings[-1] for flag in flags))


def bash_value_kinds(flags: list[Flag]) -> str:
    kinds = {spelling: value_kind(flag) for flag in flags if flag.value for spelling in flag.spellings}
    return " ".join(f"[{spelling}]={kind}" for spelling, kind in kinds.items())


def bash_case(interface: Interface, command: Command) -> str:
    flags = long_names(command.flags + interface.common_flags)
    choices = shlex.quote(" ".join(operand_words(interface, command)))
    return f"    {command.name}) flags={flags} kind={operand_kind(interface, command)} choices={choices} ;;"


def bash_completion(interface: Interface) -> str:
    every_flag = interface.common_flags + [flag for command in interface.commands for flag in command.flags]
    return fill(
        "completion/snax.bash.in",
        VALUE_KINDS=bash_value_kinds(every_flag),
        COMMON_FLAGS=long_names(interface.common_flags),
        COMMANDS=shlex.quote(" ".join(command.name for command in interface.commands)),
        CASES="\n".join(bash_case(interface, command) for command in interface.commands),
        DAEMON_VALUE_KINDS=bash_value_kinds(interface.daemon_flags),
        DAEMON_FLAGS=long_names(interface.daemon_flags),
    )


def zsh_specs(flags: list[Flag]) -> list[str]:
    """For _arguments."""
    specs = []
    for flag in flags:
        explanation = re.sub(r"([][\\])", r"\\\1", flag.help)
        value = flag.value.replace(":", r"\:")
        for spelling in flag.spellings:
            joint = "=" if spelling.startswith("--") else "+"
            with_value = f"*{spelling}{joint}[{explanation}]:{value}: _snax_offer {value_kind(flag)}"
            specs.append(with_value if flag.value else f"{spelling}[{explanation}]")
    return specs


def zsh_array(items: list[str]) -> str:
    return "(" + "".join(f"\n        {shlex.quote(item)}" for item in items) + "\n    )"


def zsh_case(interface: Interface, command: Command) -> str:
    specs = zsh_specs(command.flags)
    if command.operand:
        words = operand_words(interface, command)
        action = f"({' '.join(words)})" if words else f" _snax_offer {operand_kind(interface, command)}"
        specs.append(f"{'*' if '...' in command.usage else '1'}:{command.operand}:{action}")
    return f"    {command.name}) specs={zsh_array(specs)} ;;"


def zsh_completion(interface: Interface) -> str:
    return fill(
        "completion/snax.zsh.in",
        COMMON_FLAGS=zsh_array(zsh_specs(interface.common_flags)),
        COMMANDS=zsh_array([f"{command.name}:{command.summary}" for command in interface.commands]),
        CASES="\n".join(zsh_case(interface, command) for command in interface.commands),
        DAEMON_FLAGS=zsh_array(zsh_specs(interface.daemon_flags)),
    )
