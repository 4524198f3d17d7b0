local text = ""
for i = 0, 39999 do text = text .. (i % 100) .. " " end
print(#text)
