// Random expressions of an exact type. None is a constant, which the C# compiler would fold or reject.
// Iterations stay free of races because every place that can be written belongs to iteration i.
// A plus follows each <, or mcs may take what comes next for type arguments.
using System.Linq;

namespace Generator
{
    sealed class ExpressionWriter
    {
        readonly Scope scope;
        readonly Dice dice;

        public ExpressionWriter(Scope scope)
        {
            this.scope = scope;
            dice = scope.Dice;
        }

        public string Value(string type, int depth)
        {
            if (depth <= 0 || dice.OneIn(7)) return Leaf(type, depth - 1);
            depth--;
            if (dice.OneIn(10)) return $"({Value("bool", depth)} ? {Value(type, depth)} : {Value(type, depth)})";
            Helper[] helpers = scope.Helpers.Where(helper => helper.Result == type).ToArray();
            if (helpers.Length > 0 && dice.OneIn(6)) return Call(dice.From(helpers), depth);
            if (scope.Self?.Result == type && MayRecurse() && dice.OneIn(3)) return $"(depth > 0 ? {CallSelf(depth)} : {Leaf(type, depth)})";
            string framework = dice.OneIn(12) ? FrameworkCall(type, depth) : null;
            if (framework != null) return framework;
            if (type == "Cell") return $"new Cell({Value("int", depth)}, {Value("float", depth)})";
            if (type == "bool") return Condition(depth);
            if (dice.OneIn(5)) return Converted(type, depth);
            return Types.IsFloat(type) ? FloatOperation(type, depth) : $"unchecked(({type}){IntegerOperation(type, depth)})";
        }

        /// <summary>Something that can be assigned, or null if the scope has none of that type.</summary>
        public string Place(string type, int depth, bool mayBeNative = true)
        {
            Variable[] variables = scope.Variables.Where(variable => variable.Type == type).ToArray();
            if (variables.Length > 0 && !dice.OneIn(3)) return dice.From(variables).Name;
            if (type == "Cell") return scope.WritesFields && dice.OneIn(2) ? "OwnBodies[i].State" : "OwnCells[i]";
            if (scope.WritesFields && (type == "int" || type == "double") && dice.OneIn(2)) return type == "int" ? "OwnBodies[i].Age" : "OwnBodies[i].Speed";
            if (scope.HasPointers && mayBeNative && type == "int" && dice.OneIn(3)) return "((int*)TopRow)[-i]";
            if (scope.HasPointers && mayBeNative && type == "byte" && !dice.OneIn(4))
                return dice.Of(() => $"TopRow[i * Stride + {Masked(3, depth)}]", () => "OwnPixels[OwnPixels.Length - 4 * i - 2]");
            if (type == "int" && scope.HasPrivateArray && dice.OneIn(2)) return $"scratch[{Masked(3, depth)}]";
            if (type == "int" && !dice.OneIn(4)) return $"{dice.Of("OwnWholes", "OwnWholesAlias")}[i * 4 + {dice.Of(() => "0", () => "3", () => Masked(3, depth))}]";
            if (type == "float" && !dice.OneIn(4)) return dice.Of("OwnSingles[i]", "OwnSinglesAlias[i]");
            if (type == "byte" && dice.OneIn(2)) return "OwnOctets[i]";
            if (Types.CellFields.ContainsKey(type)) return $"{Place("Cell", depth)}.{Types.CellFields[type]}";
            return variables.Length > 0 ? dice.From(variables).Name : null;
        }

        /// <summary>A type that always has a place.</summary>
        public string ReferableType() => dice.OneIn(4) ? "Cell" : dice.OneIn(2) ? "int" : dice.From(Types.CellFields.Keys.ToArray());

        public string Reference(string type, int depth) =>
            dice.OneIn(4) ? $"ref Either({Value("bool", depth)}, ref {Place(type, depth)}, ref {Place(type, depth)})" : "ref " + Place(type, depth);

        public string Call(Helper helper, int depth) => Call(helper, helper.IsRecursive ? $"i, {Masked(3, depth)} % 3" : "i", depth);

        public bool MayRecurse() => scope.SelfCallsLeft > 0 && scope.Counters.Count < 2;

        public string CallSelf(int depth)
        {
            scope.SelfCallsLeft--;
            return Call(scope.Self, "i, depth - 1", depth);
        }

        // A recursive method cannot take a reference to native memory, or one that may be either to a local or to an element.
        string Call(Helper helper, string first, int depth) => helper.Name + "(" + first + string.Concat(helper.Parameters.Select(parameter => ", " +
            (!parameter.IsRef ? Value(parameter.Type, depth) : helper.IsRecursive ? "ref " + Place(parameter.Type, depth, false) : Reference(parameter.Type, depth)))) + ")";

        // Null if there is none of that type. A lambda cannot capture a ref parameter, so it uses only i and fields.
        string FrameworkCall(string type, int depth)
        {
            string row = Gamble() ? "Few" : $"Rows[{Masked(3, depth)}]", item = scope.NewName("e");
            if (type == "int" && scope.HasQueries && dice.OneIn(3)) return Reduced(Query(depth));
            switch (type)
            {
                case "int":
                    return dice.Of(() => $"{row}.{dice.Of("Min", "Max")}()", () => Gamble() ? $"{row}.Sum()" : $"Few.Sum({item} => {item} >> 4 ^ i)",
                        () => $"Few.Count({item} => {item} > Offset - i)", () => $"Array.IndexOf(Octets, {Value("byte", depth)})",
                        () => $"Vector.Dot(new Vector<int>(Wholes, {Masked(127, depth)}), new Vector<int>({Value("int", depth)}))",
                        () => $"(int)({Value("short", depth)} * 1.25m + Width)",
                        () => $"Table[{Masked(Gamble() ? 8 : 7, depth)} * 5]", () => $"Find(Table, {Masked(31, depth)})", () => Group(depth) + ".Count");
                case "long": return $"Wides.Max({item} => {item} ^ i)";
                case "float": return $"Cells.{dice.Of("Min", "Max", "Sum")}({item} => {item}.Inner.Single * i)";
                case "double": return $"{row}.Average()";
                case "bool":
                    return dice.Of(() => $"Few.Any({item} => ({item} & 7) == (i & 7))", () => $"char.IsLetterOrDigit((char){Value("ushort", depth)})",
                        () => $"((AttributeTargets){Value("int", depth)}).HasFlag(AttributeTargets.Enum)", () => $"({Masked(1, depth)}, Flag).Equals((1, {Value("bool", depth)}))");
                default: return null;
            }
        }

        /// <summary>An IEnumerable of a few ints.</summary>
        public string Query(int depth)
        {
            string query = dice.Of(() => "Sequence", () => "((IEnumerable<int>)Few)", () => $"Rows[{Masked(3, depth)}]", () => Group(depth),
                () => $"Enumerable.Range(i, {Masked(3, depth)})", () => $"Steps({Value("int", depth)}, i % 4)");
            for (int count = dice.Below(3); count > 0; count--)
            {
                string item = scope.NewName("e");
                query += dice.Of(() => $".Select({item} => {item} * 3 + i)", () => $".Where({item} => ({item} + i & 3) != 0)",
                    () => $".{dice.Of("Skip", "Take")}({Masked(3, depth)})", () => ".Concat(Few)",
                    () => $".Zip(Wholes, ({item}, {item}b) => {item} - {item}b)", () => $".OrderBy({item} => {item} & 3).{dice.Of("ToArray()", "Take(3)")}",
                    () => ".ToList()", () => ".Distinct()");
            }
            return query;
        }

        string Reduced(string query) => query + dice.Of(".Count()", ".Aggregate(1, (sum, next) => sum * 31 + next)", Gamble() ? ".Max()" : ".FirstOrDefault()");

        string Group(int depth) => $"Groups[(DayOfWeek){Masked(Gamble() ? 4 : 3, depth)}]";

        public string Masked(int mask, int depth) => $"({Value("int", depth)} & {mask})";

        public string Operand(string type, int depth) => dice.OneIn(3) ? Literal(type) : Value(type, depth);

        string Literal(string type)
        {
            if (type == "float") return dice.Of("0f", "1f", "-1f", "2f", "0.1f", "0.5f", "-3.75f", "1e-30f", "16777216f");
            if (type == "double") return dice.Of("0d", "1d", "-1d", "2d", "0.1", "0.25", "-7.5", "1e100");
            string digits = dice.OneIn(2) ? dice.Below(9).ToString()
                : dice.Of("-1", "-2", "16", "31", "100", "127", "128", "255", "-32768", "65535", "1000003", "int.MaxValue", "int.MinValue", "0x123456789AL", "long.MinValue");

            // Mono multiplies a long by this constant as if it were positive.
            if (digits == "int.MinValue" && type.EndsWith("long")) digits += " + 1";
            return $"unchecked(({type})({digits}))";
        }

        // Past a few levels of indices within indices, only variables are left.
        string Leaf(string type, int depth)
        {
            if (depth < -2) return type == "int" && dice.OneIn(2) ? Counter() : scope.Variables.FirstOrDefault(variable => variable.Type == type)?.Name ?? Simplest(type);
            if (dice.OneIn(2)) return Place(type, depth) ?? Simplest(type);
            if (Types.CellFields.ContainsKey(type) && dice.OneIn(5)) return $"{Leaf("Cell", depth)}.{Types.CellFields[type]}";
            switch (type)
            {
                case "int":
                    return dice.Of(Counter, Counter, () => dice.Of("Width", "Offset", "Few.Length"), () => $"Wholes[{Index(depth)}]",
                        () => $"Wholes[{Index(depth)}]", () => $"Rows[{Masked(3, depth)}][{Masked(Gamble() ? 4 : 3, depth)}]");
                case "byte": return $"Octets[{Index(depth)}]";
                case "short": return $"Grid[{Masked(3, depth)}, {Masked(7, depth)}]";
                case "uint": return dice.Of(() => "Unsigned", () => Simplest(type));
                case "long": return $"Wides[{Index(depth)}]";
                case "float":
                    if (scope.WritesFields && dice.OneIn(4)) return "OwnBodies[i].Mass";
                    return scope.HasPointers && dice.OneIn(2) ? $"FirstSingle[{dice.Of(() => "i", () => "255 - i", () => Masked(255, depth))}]" : $"Singles[{Index(depth)}]";
                case "double": return "Real";
                case "bool": return dice.Of(() => "Flag", () => Condition(0));
                case "Cell": return dice.Of(() => "Template", () => $"Cells[{Masked(15, depth)}]");
                default: return Simplest(type);
            }
        }

        static string Simplest(string type) => type == "Cell" ? "Cells[i & 15]" : type == "bool" ? "(Octets[i] > 99)" : $"(({type})Wholes[i])";

        string Counter() => scope.Counters.Count > 0 && !dice.OneIn(3) ? dice.From(scope.Counters) : "i";

        bool Gamble() => scope.Risky && dice.OneIn(12);

        // Into 256 elements; i is below 97.
        string Index(int depth)
        {
            if (Gamble())
                return dice.Of(() => "i + Offset", () => "Offset - i + 50", () => "i * 3", () => $"{Counter()} - 1",
                    () => $"(int)({Value("uint", depth)} % 257)", () => $"Math.Min({Value("int", depth)}, 255)");
            return dice.Of(
                () => "i", () => "i", () => $"i + {dice.Below(100)}", () => $"255 - {Counter()}", () => $"i * 2 + {Counter()} / 2",
                () => "i / Width", () => $"i % Width * 8 + {Counter()}", () => Masked(255, depth), () => Value("byte", depth),
                () => $"Math.Min(Math.Max({Value("int", depth)}, 0), Wholes.Length - 1)");
        }

        string Condition(int depth)
        {
            if (depth > 0 && dice.OneIn(3)) return $"({Value("bool", depth)} {dice.Of("&&", "&&", "||", "||", "&", "|", "^", "==")} {Value("bool", depth)})";
            if (dice.OneIn(3)) return $"({Masked(1 << dice.Below(3) | 1 << dice.Below(3), depth)} {dice.Of("==", "!=")} 0)";
            string type = dice.From(Types.Numbers);
            return $"{dice.Of("", "", "!")}({Value(type, depth)} {dice.Of("< +", "<= ", "> ", ">= ", "< +", "> ", "== ", "!= ")}{Operand(type, depth)})";
        }

        // Runtimes disagree on whether ulong becomes float in one rounding or two.
        // Mono misses the overflow of a negative int that is converted straight to ulong.
        string Converted(string type, int depth)
        {
            string source = dice.From(Types.Numbers), value = Value(source, depth);
            if (Types.IsFloat(source) && !Types.IsFloat(type)) return $"(({type})Truncated({value}))";
            if (source == "ulong" && Types.IsFloat(type)) value = "(long)" + value;
            if (type == "ulong" && source != "ulong") value = "(long)" + value;
            return Gamble() ? $"checked(({type})unchecked({value}))" : $"unchecked(({type}){value})";
        }

        string IntegerOperation(string type, int depth)
        {
            string left = Value(type, depth);
            if (type == "int" && dice.OneIn(12)) return $"({left} + {Place("Cell", depth)}.Inner.Mix({Value("int", depth)}))";
            if (dice.OneIn(4) && Gamble()) return $"checked(unchecked({left}) {dice.Of("+", "-", "*")} unchecked({Operand(type, depth)}))";
            switch (dice.Below(12))
            {
                case 0: return $"({left} {dice.Of("/", "%")} {Divisor(type, depth)})";
                case 1:
                case 2: return $"({left} {dice.Of("<<", ">>")} {Operand("int", depth)})";
                case 3: return type == "ulong" ? $"(~{left})" : $"({dice.Of("~", "-")}{left})";
                case 4: return $"Math.{dice.Of("Min", "Max")}({left}, {Operand(type, depth)})";
                default: return $"({left} {dice.Of("+", "+", "-", "*", "&", "|", "^")} {Operand(type, depth)})";
            }
        }

        string Divisor(string type, int depth) => Gamble() ? Value(type, depth)
            : $"({type})" + dice.Of(() => dice.Of("2", "3", "7", "8", "10"), () => "Width", () => $"({Masked(63, depth)} + 1)");

        string FloatOperation(string type, int depth)
        {
            string left = Value(type, depth);
            if (dice.OneIn(5)) return $"{(type == "float" ? "MathF" : "Math")}.{dice.Of("Abs", "Sqrt", "Floor", "Ceiling", "Truncate")}({left})";
            if (dice.OneIn(12)) return $"(-{left})";
            return $"({left} {dice.Of("+", "+", "+", "-", "-", "*", "*", "*", "/", "/", "%")} {Operand(type, depth)})";
        }
    }
}
