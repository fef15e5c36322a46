// The nests of the card's benchmark at small sizes, beside their CUDA C, which must give the same results.
using System.Linq;

namespace Bench
{
    static class CardCounted
    {
        public static void Nests(CountTable counts)
        {
            var table = new Table("", new[] { counts.Gpu })
            {
                WithHost = false,
                Visitor = (name, output, row) =>
                {
                    Contender ours = row.Find(Row.Ours);
                    foreach (Contender each in row.Contenders)
                        counts.Add(each == ours ? name : "  " + each.Name, 0, output, row.Contenders.Last().RunAndFetch, each.Run, each.Fetch);
                },
            };
            new DeviceNests(table, counts.Gpu, isSmall: true).AddAll();
        }
    }
}
