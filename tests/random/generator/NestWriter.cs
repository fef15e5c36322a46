// Writes a loop with loops inside, over the data of NestWorld. Most are as regular as real ones, so that the
// transformations of nests apply; the rest have a dependence, a branch or an exit in their way.
using System.Collections.Generic;
using System.Linq;

namespace Generator
{
    sealed class NestWriter
    {
        const int MostDepth = 3;
        readonly Dice dice;
        readonly string type;
        readonly bool isFlat, isTidy;
        readonly List<string> counters = new List<string>(), locals = new List<string>();
        readonly string[] outputs;
        int names;

        NestWriter(Dice dice)
        {
            this.dice = dice;
            type = dice.Of("float", "double", "int");
            isFlat = dice.OneIn(6);
            isTidy = !dice.OneIn(3);
            outputs = new[] { Output(), Output() };
        }

        public static string Kernel(Dice dice)
        {
            var writer = new NestWriter(dice);
            string body = writer.isFlat ? "int i = t / W, j = t % W;\n" + writer.Within("j", () => writer.Column("j")) : "int i = t;\n" + writer.Row();
            return $"protected override bool IsFlat => {(writer.isFlat ? "true" : "false")};\nprotected override Action<int> Body => t =>\n{{\n{body}}};\n";
        }

        bool IsUntidy(int chances) => !isTidy && dice.OneIn(chances);

        string Data => char.ToUpperInvariant(type[0]) + type.Substring(1) + "s";

        string Output() => dice.Of("{0}.Own[i * Pitch + {1}]", "{0}.Own[i * Pitch + {1}]", "{0}.Columns[({1}) * Pitch + i]", "{0}.OwnGrid[i, {1}]", "{0}.OwnRows[i][{1}]", "{0}.Alias[i * Pitch + {1}]");

        string Own(string column) => string.Format(outputs[IsUntidy(3) ? 1 : 0], Data, column);

        string Near(string column) => isFlat || !IsUntidy(4) ? column : dice.Of(column + " + 1", column + " / 2", "3", column + " + Shift");

        string Row() => string.Concat(Enumerable.Range(0, 1 + dice.Below(isTidy ? 2 : 3)).Select(_ => dice.Of(Map, Map, Update, Update, Search)));

        string Map() => Loop("W", Column);

        // As in the i-k-j product.
        string Update() => Loop("K", k => WithLocal(Term("i", k), scale => Loop("W", j => $"{Own(j)} += {scale} * {Read(k, j)};\n" + Exit())));

        // As in finding the nearest centre.
        string Search() => WithLocal("1000", least => Loop("W", j => WithLocal("0", sum =>
            Loop("K", k => $"{sum} += {Read("i", k)} {dice.Of("*", "-")} {Read(j, k)};\n") + $"if ({sum} < {least}) {least} = {sum};\n" + Exit())) + $"{Own("0")} = {least};\n");

        string Column(string j) => dice.Of(
            () => $"{Own(Near(j))} {dice.Of("=", "+=")} {Term("i", j)};\n",
            () => $"{Own(j)} = {Own(Near(j))} - {Term("i", j)};\n",
            () => Loop("K", k => $"{Own(j)} += {Product(j, k)};\n"),
            () => Total(j), () => Total(j), () => Total(j));

        string Total(string j) => WithLocal(dice.Of("0", Own(j), Read("i", j)), sum =>
            string.Concat(Enumerable.Range(0, dice.OneIn(4) ? 2 : 1).Select(_ => Accumulate(sum, j)))
            + (dice.OneIn(4) ? $"if ({sum} > 1) " : "") + $"{Own(Near(j))} = {sum};\n");

        string Accumulate(string sum, string j) => Loop(counters.Count > 1 ? "M" : "K", k =>
            counters.Count < MostDepth && dice.OneIn(4) ? Accumulate(sum, j) : Guard() + $"{sum} {dice.Of("+=", "-=")} {Product(j, k)};\n" + Exit());

        string Product(string j, string k) => $"{Term("i", k)} * {dice.Of(Read(k, j), Read(j, k), Term(k, j))}";

        string Guard() => !IsUntidy(3) ? "" : $"if ({dice.Of(Read(Counter(), Counter()) + " > 0", Counter() + " != 2", "Shift > 0")}) ";

        string Exit() => !IsUntidy(5) ? "" : $"if ({Read(Counter(), Counter())} > 6) {dice.Of("break", "continue", "return")};\n";

        string Counter() => dice.OneIn(4) ? "i" : dice.From(counters);

        string Term(string row, string column) => dice.Of(
            () => Read(row, column), () => Read(row, column), () => Read(row, column), () => Read(row, column),
            () => $"({Read(row, column)} - {Read(Counter(), Counter())})",
            () => $"({Read(row, column)} + {Counter()})",
            () => IsUntidy(2) ? $"(100 / Divisors[{row} * Pitch + {column}])" : IsUntidy(2) && locals.Any() ? $"({dice.From(locals)} > 0 ? 1 : 2)" : Read(column, row));

        string Read(string row, string column) => string.Format(
            dice.Of("{0}.Flat[{1} * Pitch + {2}]", "{0}.Flat[{1} * Pitch + {2}]", "{0}.Flat[{1} * W + {2} + Shift]", "{0}.Grid[{1}, {2}]", "{0}.Rows[{1}][{2}]",
                dice.Of("Octets[{1} * Pitch + {2}]", "Octets[3 * ({1} * 20 + {2}) + 1]", "{0}.Flat[{1} * Pitch + 80 - {2}]", "{0}.Flat[{2}]")),
            Data, row, column);

        string WithLocal(string value, System.Func<string, string> use)
        {
            string name = "v" + names++;
            locals.Add(name);
            string text = $"{{\n{type} {name} = {value};\n{use(name)}}}\n";
            locals.Remove(name);
            return text;
        }

        string Within(string counter, System.Func<string> body)
        {
            counters.Add(counter);
            string text = body();
            counters.Remove(counter);
            return text;
        }

        string Loop(string count, System.Func<string, string> body)
        {
            string c = "c" + names++;
            string header = dice.OneIn(isTidy ? 8 : 2)
                ? dice.Of($"{c} = 1; {c} < {count} - 1; {c}++", $"{c} = {count} - 1; {c} >= 0; {c}--", $"{c} = 0; {c} <= {count}; {c}++", $"{c} = Shift; {c} < {count}; {c} += 2",
                    $"{c} = 0; {c} <= i; {c}++", $"{c} = 0; {c} < {Data}.Rows[i].Length - 40; {c}++", $"{c} = 0; {c} < 3; {c}++", $"{c} = 0; {c} < Math.Min({count}, 20); {c}++")
                : $"{c} = 0; {c} < {count}; {c}++";
            return $"for (int {header})\n{{\n{Within(c, () => body(c))}}}\n";
        }
    }
}
