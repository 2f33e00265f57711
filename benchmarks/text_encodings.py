"""How often a text file's encoding is guessed right, and how often a wrong guess passes without a finding."""

import random

from mcf.tables.text_encoding import guess_encoding

WORDS = {
    "utf-8": "âge 年龄 возраст β2 µmol/L Größe płeć 성별 décès 死亡",
    "cp1252": "âge décès Größe µmol/L Müller créatinine männlich año hémoglobine fièvre",
    "cp1250": "płeć ciśnienie mężczyzna śmierć choroba_płuc stężenie żółtaczka ból gorączka wątroba",
    "cp1251": "возраст пол диагноз давление мужской женский умер глюкоза креатинин исход",
    "gbk": "年龄 性别 诊断结果 血红蛋白 白细胞 死亡 出院 高血压 糖尿病 肌酐",
    "big5": "年齡 性別 診斷結果 血紅素 白血球 死亡 出院 高血壓 糖尿病 肌酸酐",
    "shift_jis": "年齢 性別 診断 ヘモグロビン 白血球 死亡 退院 高血圧 あり クレアチニン",
    "euc_kr": "나이 성별 진단 혈색소 백혈구 사망 퇴원 고혈압 당뇨병 크레아티닌",
}
# Words in the header, rows, and whether a column holds such words too.
SHAPES = {
    "one word": (1, 20, False),
    "short": (6, 20, False),
    "long, header only": (6, 2000, False),
    "long": (6, 2000, True),
}
FILES = 25


def table(words: list[str], named: int, rows: int, labelled: bool, draw: random.Random) -> str:
    labels = draw.sample(words, 3) if labelled else ["x"]
    lines = [",".join(["id", "note", *draw.sample(words, named)])]
    for row in range(rows):
        lines.append(",".join([f"P{row}", draw.choice(labels), *(f"{draw.random() * 99:.1f}" for _ in range(named))]))
    return "\n".join(lines)


def main() -> None:
    draw = random.Random(0)
    print(
        f"Of {FILES} files: right / right with a finding / wrong with a finding / wrong in silence.", *SHAPES, sep=" | "
    )
    for encoding, words in WORDS.items():
        results = []
        for shape in SHAPES.values():
            counts = [0, 0, 0, 0]
            for _ in range(FILES):
                text = table(words.split(), *shape, draw)
                guess, doubts = guess_encoding(content := text.encode(encoding))
                counts[bool(doubts) if content.decode(guess, "replace") == text else 2 if doubts else 3] += 1
            results.append(" / ".join(map(str, counts)))
        print(encoding, *results, sep=" | ")


if __name__ == "__main__":
    main()
