"""Random tables, and the ways in which people save them."""

import csv
import datetime
import gzip
import io
import json
import subprocess

WORDS = ["tea", "Köln", "a, b", "x;y", "p|q", 'say "hi"', "two\nlines", "tab\there", "€5", "{", "]"]
DAYS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y/%m/%d", "%d %b %Y", "%B %d, %Y"]


def random_table(random, rows):
    def row(number):
        day = datetime.date(2024, 1, 31) + datetime.timedelta(number and random.randrange(900))
        return {
            "id": number,
            "word": random.choice(WORDS),
            "price": random.randrange(-99999, 99999) / 100 if number else 0.5,
            "day": day.isoformat(),
            "ok": random.choice([True, False, None]) if number else True,
        }

    return [row(number) for number in range(rows)]


def as_csv(random, table):
    delimiter, days = random.choice(",;\t|"), random.choice(DAYS)
    mark = random.choice(".,") if delimiter != "," else "."
    text = io.StringIO()
    ends = random.choice(["\n", "\r\n", "\r"])
    text.write(random.choice(["", "", f"Prices{ends}", f"Prices, by day{ends}{ends}"]))
    quoting = random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    spare = [""] * random.randrange(2)

    def write(cells):
        line = io.StringIO()
        csv.writer(line, delimiter=delimiter, quoting=quoting).writerow([*cells, *spare])
        text.write(line.getvalue()[:-2] + ends)

    write(table[0])
    for row in table:
        day = datetime.date.fromisoformat(row["day"]).strftime(days)
        write((row | {"price": str(row["price"]).replace(".", mark), "day": day}).values())
        text.write(random.choice(["", "", "", "", ends, delimiter * 4 + ends]))
    return text.getvalue().encode(
        random.choice(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
    )


def as_json(random, table):
    table = [table[0]] + [dict(random.sample(list(row.items()), len(row))) for row in table[1:]]
    style = {"indent": random.choice([None, 0, 2]), "ensure_ascii": random.random() < 0.5}
    whole = random.random() < 0.5
    text = json.dumps(table, **style) if whole else "\n".join(json.dumps(r, **style) for r in table)
    return text.encode(random.choice(["utf-8", "utf-8-sig", "utf-16"]))


def zstd(data):
    return subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout


def compressed(random, data):
    """As it is, or as two compressed streams end to end."""
    compress, cut = random.choice([bytes, bytes, gzip.compress, zstd]), random.randrange(len(data))
    return compress(data[:cut]) + compress(data[cut:])


def saved(random, table):
    return compressed(random, random.choice([as_csv, as_csv, as_json])(random, table))
