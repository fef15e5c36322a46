// What the code being written can name.
using System.Collections.Generic;

namespace Generator
{
    static class Types
    {
        public static readonly string[] Integers = { "sbyte", "byte", "short", "ushort", "int", "int", "int", "int", "uint", "long", "ulong" };
        public static readonly string[] Numbers = { "byte", "short", "int", "int", "int", "uint", "long", "ulong", "float", "float", "double" };
        public static readonly string[] All = { "sbyte", "byte", "short", "ushort", "int", "int", "int", "uint", "long", "ulong", "float", "float", "double", "bool", "Cell" };

        public static readonly Dictionary<string, string> CellFields = new Dictionary<string, string>
        {
            ["sbyte"] = "Inner.Tiny", ["byte"] = "Octet", ["short"] = "Half", ["ushort"] = "Inner.Word", ["int"] = "Whole",
            ["long"] = "Wide", ["float"] = "Inner.Single", ["double"] = "Real", ["bool"] = "Flag",
        };

        public static bool IsFloat(string type) => type == "float" || type == "double";
    }

    sealed class Variable
    {
        public string Type, Name;
        public bool IsRef;
    }

    sealed class Helper
    {
        public string Name, Result;
        public List<Variable> Parameters;

        /// <summary>Whether it takes a `depth`, and calls itself while that is positive.</summary>
        public bool IsRecursive;
    }

    sealed class Scope
    {
        public Dice Dice;

        /// <summary>Whether indices, divisors and checked arithmetic may fault.</summary>
        public bool Risky;

        /// <summary>Whether it uses captured pointers, and whether it writes the fields of objects.</summary>
        public bool HasPointers, WritesFields;

        /// <summary>Whether it uses LINQ's operators, which are slow to compile.</summary>
        public bool HasQueries;

        /// <summary>Those written so far.</summary>
        public List<Helper> Helpers;

        /// <summary>The helper being written, and how many more calls of itself it may have.</summary>
        public Helper Self;
        public int SelfCallsLeft;

        public readonly List<Variable> Variables = new List<Variable>();

        /// <summary>Of the enclosing loops: small ints that are never negative and never assigned.</summary>
        public readonly List<string> Counters = new List<string>();

        public bool HasPrivateArray;

        /// <summary>Whether it is the kernel's body, which has captured the variable `tally`.</summary>
        public bool HasTally;

        /// <summary>Whether it is a body that ends by storing a new row.</summary>
        public bool ReplacesRow;

        int nameCount;

        public string NewName(string prefix) => prefix + nameCount++;
    }
}
