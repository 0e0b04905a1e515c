from triagemap_bot.cli.main import main

main()
