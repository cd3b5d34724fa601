"""Route the sample inquiries as mail, alone and with signatures, disclaimers and quoted history.

Each inquiry is scored by a model trained on the other folds' plain inquiries. What is added to it
is model-written, and its history is about another department's subject.
"""

import csv
from collections import Counter
from collections.abc import Callable, Iterator
from email.message import EmailMessage
from html import escape
from pathlib import Path

import jpnb

FOLDS = 5
SIGNATURES = [
    "-- \n見本商事 経理部 請求・支払担当\nTEL 03-0000-0000",
    "━━━━━━━━━━━━━━━━\n見本運輸株式会社 配送センター\n荷物のお届けは見本運輸へ！\n"
    "〒100-0000 東京都見本区1-1\nE-mail: haiso@example.jp\n━━━━━━━━━━━━━━━━",
    "株式会社見本 会員アカウント管理課\n電話: 06-0000-0000\nhttps://www.example.jp/login",
    "********************\n見本ストア 返品・交換係\n受付時間 9:00〜17:00\n"
    "FAX 052-000-0000\n********************",
]
DISCLAIMERS = [
    "本メールには機密情報が含まれる場合があります。誤って受信された場合は、送信者へご連絡のうえ削除してください。",
    "【ご注意】\nこのメールは宛先の方のみに向けたものです。\n"
    "登録された宛先以外の方による開示、複製、転送を禁じます。",
    "This e-mail is confidential. If you are not the intended recipient, please delete it.",
]
ANSWERS = {
    "配送": "お荷物は本日発送しました。配送状況は伝票番号から追跡できます。\n"
    "配達の日時や届け先の変更、荷物が届かない場合は、配送業者へご連絡ください。",
    "返品": "返品と交換は、商品の到着から7日以内に承ります。\n"
    "サイズが合わない場合や不良品は、開封後でも返送いただければ返金します。",
    "支払い": "お支払いはクレジットカード、コンビニ払い、銀行振込からお選びください。\n"
    "請求の金額は明細で、領収書は決済の後に確認できます。",
    "アカウント": "ログインできない場合は、パスワードを再設定してください。\n"
    "登録したメールアドレスの変更や退会は、会員アカウントの画面から行えます。",
}
DESK = "サポート <support@example.jp>"
# What stands above the history, and before each of its lines.
HISTORIES = [
    ("", "> "),
    (f"2026年1月5日(月) 10:00 {DESK}:\n", "> "),
    (f"On Mon, Jan 5, 2026 at 10:00 AM {DESK}\nwrote:\n\n", "> "),
    (f"> 2026/01/05 10:00、{DESK}のメール:\n>\n", "> "),
    (f"-----Original Message-----\nFrom: {DESK}\nSent: Monday, January 5, 2026\n\n", ""),
    (f"{'_' * 32}\n差出人: {DESK}\n送信日時: 2026年1月5日 10:00\n件名: ご案内\n\n", ""),
]


def forms(number: int, text: str, label: str) -> Iterator[tuple[str, str]]:
    others = [answer for name, answer in ANSWERS.items() if name != label]
    opening, mark = HISTORIES[number % len(HISTORIES)]
    answer = others[number // len(HISTORIES) % len(others)]
    history = opening + "\n".join(mark + line for line in answer.splitlines())
    footer = f"{SIGNATURES[number % len(SIGNATURES)]}\n\n{DISCLAIMERS[number % len(DISCLAIMERS)]}"
    yield "alone", text
    yield "signature and disclaimer", f"{text}\n\n{footer}"
    yield "above history", f"{text}\n\n{history}"
    yield "both", f"{text}\n\n{footer}\n\n{history}"
    header = "From: customer@example.jp\nDate: Mon, 5 Jan 2026 10:00\nTo: support@example.jp"
    yield (
        "forwarded",
        f"転送します。\n\n{footer}\n\n---- Forwarded message ----\n{header}\n\n{text}",
    )


def as_mail(subject: str, body: str, subtype: str = "plain") -> bytes:
    message = EmailMessage()
    message["Subject"] = subject
    message.set_content(body, subtype=subtype)
    return message.as_bytes()


CARRIERS: dict[str, Callable[[str, str], str | bytes]] = {
    "mail": as_mail,
    "HTML mail": lambda subject, body: as_mail(subject, escape(body).replace("\n", "<br>"), "html"),
    "table cell": lambda subject, body: f"{subject}\n\n{body}",
}


def main() -> None:
    with Path(__file__).with_name("sample-inquiries.csv").open(encoding="utf-8-sig") as file:
        _, *rows = csv.reader(file)
    right: dict[str, Counter[str]] = {}
    for fold in range(FOLDS):
        training = [row for number, row in enumerate(rows) if number % FOLDS != fold]
        classifier = jpnb.Classifier(workers=1).fit(
            [f"{row[0]}\n\n{row[1]}" for row in training], [row[2] for row in training]
        )
        for number in range(fold, len(rows), FOLDS):
            subject, text, label = rows[number][:3]
            for form, body in forms(number, text, label):
                for carrier, carry in CARRIERS.items():
                    is_right = classifier.classify(carry(subject, body)).label == label
                    right.setdefault(form, Counter())[carrier] += is_right
    print(f"| right, of {len(rows)} | {' | '.join(CARRIERS)} |\n|{'---|' * (len(CARRIERS) + 1)}")
    for form, counts in right.items():
        print(f"| {form} | {' | '.join(str(counts[carrier]) for carrier in CARRIERS)} |")


if __name__ == "__main__":
    main()
