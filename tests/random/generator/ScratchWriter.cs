// A block of random statements on arrays, rows, lists and objects that the iteration makes. Its variables are
// never null, and its arrays are empty only where the kernel may fault.
using System;

namespace Generator
{
    sealed class ScratchWriter
    {
        public const string Declarations = "sealed class Box { public int Value; public int[] Items; }\n";

        readonly Dice dice;
        readonly bool risky;
        readonly Func<string> anyInt;
        readonly Action<string> line;

        public ScratchWriter(Scope scope, Func<string> anyInt, Action<string> line)
        {
            dice = scope.Dice;
            risky = scope.Risky;
            this.anyInt = anyInt;
            this.line = line;
        }

        public void Write()
        {
            line($"int[] one = {New()}, other = {New()};");
            line($"int[][] table = {{ {Array()}, {New()}, {Array()} }};");
            line($"var box = new Box {{ Items = {Array()} }};");
            line("var list = new List<int>();");
            Statements(0);
            line("foreach (int[] row in table) foreach (int left in row) box.Value = box.Value * 31 + left;");
            foreach (string items in new[] { "one", "other", "box.Items", "list" })
                line($"foreach (int left in {items}) box.Value = box.Value * 31 + left;");
            line("Integers[i] = Integers[i] * 1000003 + box.Value;");
        }

        void Statements(int depth)
        {
            for (int count = 2 + dice.Below(3); count > 0; count--)
            {
                if (depth == 2 || !dice.OneIn(3))
                {
                    line(Statement());
                    continue;
                }
                line(dice.OneIn(3) ? $"if (({anyInt()} & 1) == 0) {{" : $"for (int trip{depth} = 0; trip{depth} < 1 + i % 4; trip{depth}++) {{");
                Statements(depth + 1);
                line("}");
            }
        }

        string Statement() => dice.Of(
            () => $"{Place()} = {New()};",
            () => $"{Place()} = {Place()};",
            () => $"{Place()} = (int[]){Place()}.Clone();",
            () => $"{{ int[] made = {New()}; {Element("made")} = {Element(Array())} + 1; {Place()} = made; }}",
            () => $"{Element(Array())} += {anyInt()};",
            () => $"{Element(dice.Of("box.Items", $"table[{dice.Below(3)}]"))} ^= {anyInt()} + i;",
            () => $"box = new Box {{ Value = box.Value + {Element(Array())}, Items = {Place()} }};",
            () => $"box.Value += {Place()} == {Place()} ? 1 : 2;",
            () => $"list.Add({Element(Array())} + list.Count);",
            () => $"Array.{dice.Of("Sort", "Reverse")}({Array()});");

        string Array() => dice.Of("one", "other");

        string Place() => dice.Of(Array, Array, () => "box.Items", () => $"table[{dice.Of("0", "2", "i % 3")}]");

        string Element(string array) => $"{array}[({anyInt()} & 1023) % {array}.Length]";

        // Mono may take a negative int for a huge length, so that one is a long.
        string New() => "new int[" + dice.Of(
            () => (1 + dice.Below(5)).ToString(),
            () => "Few.Length + 1",
            () => "i % 23 + 1",
            () => $"({anyInt()} & 7) + {(risky && dice.OneIn(8) ? "-1L" : "1")}",
            () => "Octets[i] / 8 + 1") + "]";
    }
}
